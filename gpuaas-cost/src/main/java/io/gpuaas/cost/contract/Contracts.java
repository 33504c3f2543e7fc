package io.gpuaas.cost.contract;

import io.gpuaas.cost.amount.Require;
import io.gpuaas.model.document.Fields;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Internal;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Currency;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.immutables.value.Value;

/**
 * The terms for every payer, and the contracts of some. A term in a contract replaces the same term for every payer.
 *
 * <pre>{@code
 * Contracts.of(Terms.none().withTax("VAT", 0.19)).with("search", Terms.none().with(Commitment.of(h100, 8, "USD 2.00")));
 * }</pre>
 */
@Value.Immutable
public abstract class Contracts {
    /** A payer above the others, such as the {@code research} of the level {@code department}. */
    @Internal
    public record Parent(String level, String name) {
        public Parent {
            level = level.toLowerCase(Locale.ROOT);
        }
    }

    Contracts() {}

    /** No terms for anyone. */
    public static Contracts none() {
        return of(Terms.none());
    }

    /** Takes the terms for every payer. */
    public static Contracts of(Terms terms) {
        if (terms.recipient().isPresent()) {
            throw new BadInputException("A recipient belongs to one payer's contract, and not to the terms for all");
        }
        return ImmutableContracts.builder()
                .terms(terms)
                .issuer(Party.of("gpuaas"))
                .numberPrefix("INV-")
                .build();
    }

    /**
     * Reads YAML or JSON of at most 2 MiB.
     *
     * @throws BadInputException with every fault in the file, each with its place
     */
    public static Contracts read(Path file) {
        return ContractsFile.read(Fields.read(file, ContractsFile.WHAT, ContractsFile.KEYS));
    }

    /** Reads the text of a YAML file, as {@link #read} does. */
    public static Contracts parse(String yaml) {
        return ContractsFile.read(Fields.parse("contracts", yaml, ContractsFile.WHAT, ContractsFile.KEYS));
    }

    abstract Terms terms();

    abstract Map<String, Terms> byPayer();

    abstract Map<Parent, Terms> byParent();

    /** The label that says who pays. If it is empty, that is the cost policy's, or {@code team}. */
    public abstract Optional<String> payer();

    /** Empty if it is left to the rate card. */
    public abstract Optional<Currency> currency();

    /** Who sends the invoices. */
    public abstract Party issuer();

    /** What stands before each invoice's number. */
    public abstract String numberPrefix();

    ImmutableContracts.Builder copy() {
        return ImmutableContracts.builder().from(this);
    }

    /** Adds a payer's contract. */
    public Contracts with(String payer, Terms terms) {
        if (byPayer().containsKey(Require.text("A payer", payer))) {
            throw new BadInputException(Texts.quoted(payer) + " has two contracts; keep one");
        }
        return copy().putByPayer(payer.strip(), terms).build();
    }

    /**
     * Adds the contract of a parent, whose commitments and grants serve the payers below it after their own.
     *
     * @param level the label that names the parent, such as {@code department}
     */
    public Contracts withParent(String level, String name, Terms terms) {
        Parent parent = new Parent(Require.text("A level", level), Require.text("A payer", name));
        if (byParent().containsKey(parent)) {
            throw new BadInputException(Texts.quoted(name) + " has two contracts; keep one");
        }
        return copy().putByParent(parent, checkedForParent(terms)).build();
    }

    static Terms checkedForParent(Terms terms) {
        if (terms.pricesUse()) {
            throw new BadInputException(
                    "A parent holds no GPUs itself, so its contract takes no rules, tiers, prices or minimum. Give them to its payers.");
        }
        return terms;
    }

    /** Sets the label that says who pays. */
    public Contracts withPayer(String label) {
        return copy().payer(Require.text("The payer's label", label)).build();
    }

    /** Sets who sends the invoices. */
    public Contracts withIssuer(Party issuer) {
        return copy().issuer(issuer).build();
    }

    /** Sets what stands before each invoice's number. The default is {@code INV-}. */
    public Contracts withNumberPrefix(String prefix) {
        return copy().numberPrefix(checkedPrefix(prefix)).build();
    }

    static String checkedPrefix(String prefix) {
        if (!prefix.matches("([A-Za-z0-9][\\w.-]{0,30})?(?<!\\d)")) {
            throw new BadInputException(
                    "A number's prefix has letters, digits, dots and dashes, and does not end in a digit");
        }
        return prefix;
    }

    /** The payers that have a contract of their own. */
    public Set<String> payers() {
        return byPayer().keySet();
    }

    /** The terms that apply to a payer, whether or not it has a contract. */
    public Terms termsOf(String payer) {
        return Optional.ofNullable(byPayer().get(payer))
                .map(it -> it.over(terms()))
                .orElse(terms());
    }

    /** In order. Of the terms for every payer, a parent gets only the prices, the markup and the tax. */
    @Internal
    public Map<Parent, Terms> parents() {
        Terms shared = ImmutableTerms.builder()
                .ownPrices(terms().ownPrices())
                .ownMarkup(terms().ownMarkup())
                .tax(terms().tax())
                .build();
        Map<Parent, Terms> all = new LinkedHashMap<>(byParent());
        all.replaceAll((parent, own) -> own.over(shared));
        return all;
    }

    /** The terms for every payer, and those of each contract. */
    @Internal
    public Stream<Terms> allTerms() {
        return Stream.of(List.of(terms()), byPayer().values(), byParent().values())
                .flatMap(Collection::stream);
    }

    @Override
    public String toString() {
        return "Contracts of " + Texts.count(byPayer().size() + byParent().size(), "payer");
    }
}
