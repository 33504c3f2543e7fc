package io.gpuaas.cost.policy;

import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.model.document.Fields;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.nio.file.Path;
import java.util.Currency;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.stream.Stream;
import org.immutables.value.Value;

/**
 * Says who pays for unallocated time and shared costs, and what is credited. Each call returns a new policy.
 *
 * <pre>{@code
 * CostPolicy.standard()
 *         .withUnallocated(Sharing.byGpuHours().withinModel())
 *         .withPlatform(Sharing.evenly(), "kube-system")
 *         .with(SharedCost.perMonth("Support", "USD 3000", Sharing.byCost()));
 * }</pre>
 */
@Value.Immutable
public abstract class CostPolicy {
    private static final int MAX_ITEMS = 1000;

    CostPolicy() {}

    /** Teams pay for what they held, and the platform bears the rest. */
    public static CostPolicy standard() {
        return ImmutableCostPolicy.builder().build();
    }

    /**
     * Reads a file of at most 2 MiB: JSON if its name ends in {@code .json}, and otherwise YAML.
     *
     * @throws BadInputException with every fault in the file, each with its place
     */
    public static CostPolicy read(Path file) {
        return PolicyFile.read(Fields.read(file, PolicyFile.WHAT, PolicyFile.KEYS));
    }

    /** Reads the text of a YAML file, as {@link #read} does. */
    public static CostPolicy parse(String yaml) {
        return PolicyFile.read(Fields.parse("cost policy", yaml, PolicyFile.WHAT, PolicyFile.KEYS));
    }

    /** Names the label that says who pays, such as {@code namespace} or {@code account}. */
    public CostPolicy withPayer(String dimension) {
        return copy().payer(dimension.strip()).build();
    }

    /** Says who pays for the time that was seen to be free. */
    public CostPolicy withUnallocated(Sharing sharing) {
        return copy().unallocated(sharing).build();
    }

    /** Says which namespaces are the platform's own, and who pays for what they held. */
    public CostPolicy withPlatform(Sharing sharing, String... namespaces) {
        return copy().platform(sharing).platformNamespaces(List.of(namespaces)).build();
    }

    /** Adds a shared cost. It refuses one that is there already, or is in another currency. */
    public CostPolicy with(SharedCost cost) {
        return copy().addSharedCosts(cost).build();
    }

    /** Adds a credit after the others. It refuses one that is there already, or is in another currency. */
    public CostPolicy with(Credit credit) {
        return copy().addCredits(credit).build();
    }

    private ImmutableCostPolicy.Builder copy() {
        return ImmutableCostPolicy.builder().from(this);
    }

    /** The label that says who pays. The default is {@code team}. */
    @Value.Default
    public String payer() {
        return "team";
    }

    /** Who pays for the time that was seen to be free. By default the platform does. */
    @Value.Default
    public Sharing unallocated() {
        return Sharing.kept();
    }

    /** The namespaces whose time is the platform's own. By default there are none. */
    @Value.NaturalOrder
    public abstract SortedSet<String> platformNamespaces();

    /** Who pays for what those namespaces held. By default the platform does. */
    @Value.Default
    public Sharing platform() {
        return Sharing.kept();
    }

    /** The shared costs, in the order added. There are at most 1,000. */
    public abstract List<SharedCost> sharedCosts();

    /** The credits, in the order added. There are at most 1,000. Time that two of them cover is credited by the first. */
    public abstract List<Credit> credits();

    /** The currency of the policy's amounts. Empty if it has none. */
    public Optional<Currency> currency() {
        return currencies().findFirst();
    }

    private Stream<Currency> currencies() {
        return Stream.concat(
                        sharedCosts().stream().map(SharedCost::perMonth),
                        credits().stream().flatMap(credit -> credit.amount().stream()))
                .map(Money::currency)
                .distinct();
    }

    /** Returns what {@link #parse} reads. */
    public String toYaml() {
        return PolicyFile.write(this);
    }

    @Value.Check
    void check() {
        if (Keys.isTime(Require.text("The payer's label", payer()))) {
            throw new BadInputException("A payer is a label such as team, not a time such as " + payer());
        }
        if (currencies().count() > 1) {
            throw new BadInputException(
                    "Currencies do not mix, and this policy has " + currencies().toList());
        }
        if (Math.max(credits().size(), sharedCosts().size()) > MAX_ITEMS) {
            throw new BadInputException("A policy holds at most " + MAX_ITEMS + " credits, and as many shared costs");
        }
        if (platformNamespaces().isEmpty() && !platform().equals(Sharing.kept())) {
            throw new BadInputException("The platform's cost is shared, and it has no namespaces");
        }
        platformNamespaces().forEach(name -> Require.text("A namespace", name));
        if (Stream.of(credits(), sharedCosts()).anyMatch(all -> Set.copyOf(all).size() < all.size())) {
            throw new BadInputException(
                    "A credit or a shared cost is listed twice; if both are meant, name them apart");
        }
    }

    @Override
    public String toString() {
        return "CostPolicy by " + payer() + ": unallocated cost " + unallocated() + ", "
                + Texts.count(platformNamespaces().size(), "platform namespace") + ", "
                + Texts.count(sharedCosts().size(), "shared cost") + ", "
                + Texts.count(credits().size(), "credit");
    }
}
