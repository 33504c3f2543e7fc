package io.gpuaas.cost.token;

import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.tokens.ModelNames;
import io.gpuaas.allocation.ledger.tokens.ModelTokens;
import io.gpuaas.allocation.ledger.tokens.ServedModels;
import io.gpuaas.allocation.ledger.tokens.TokensByModel;
import io.gpuaas.allocation.ledger.tokens.UncountedTime;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.rate.TokenPrices;
import io.gpuaas.cost.statement.Line;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.party.Tenant;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Internal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Currency;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A ledger's cost by served model, and each model's by tenant. To the cent, a model's tenants and its unattributed line
 * sum to its cost.
 *
 * <pre>{@code
 * TokenStatement bill = TokenStatement.of(meter.read(prometheus, month), rates, TokenPolicy.outputOnly());
 * bill.model("llama").costPerMillionOutput();
 * }</pre>
 */
public final class TokenStatement implements JsonResult {
    private final Window window;
    private final Currency currency;
    private final TokenPolicy policy;
    private final ModelNames names;
    private final Optional<Supplier<Ledger>> labelled;
    private final List<ModelLine> models = new ArrayList<>();
    private final List<TenantLine> tenants = new ArrayList<>();
    private final Map<List<String>, TenantLine> byTenant = new HashMap<>();
    private final List<Finding> findings = new ArrayList<>();

    private TokenStatement(Ledger ledger, RateCard rates, TokenPolicy policy) {
        this.window = ledger.window();
        this.currency = rates.currency();
        this.policy = policy;
        LedgerData data = ledger.data();
        ServedModels served = new ServedModels(data.table(), Span.of(window), policy::modelOf);
        TokensByModel sums = new TokensByModel(data.table().tokens(), Span.of(window), served.names(), policy::modelOf);
        this.names = sums.names();
        this.labelled = Optional.of(() -> Ledger.of(data.with(served.byModel(true))));
        HoldingTable byModel = served.byModel();
        Statement cards = statementOf(data.with(byModel), rates);
        Map<String, Line> lines = linesOf(cards);
        UncountedTime uncounted = new UncountedTime(data, byModel, sums);
        Optional<Finding> uncountedTime = uncounted.finding();
        Map<String, Line> uncountedLines =
                uncountedTime.isPresent() ? linesOf(statementOf(data.with(uncounted.table()), rates)) : Map.of();
        uncountedTime.ifPresent(it -> findings.add(ModelCost.withAffected(it, uncountedLines.values())));
        SortedMap<String, ModelTokens> counted = ModelTokens.of(sums, served);
        if (counted.isEmpty()) {
            findings.add(ModelCost.withAffected(
                    Finding.of(
                            Finding.Code.NO_TOKENS,
                            "The ledger has no tokens for " + window + ".",
                            "Scrape the engines, check vLLM's prefix (MeasureSettings.Builder.vllmPrefix), or give the gateway's access logs (AccessLog.of)."),
                    lines.values()));
        }
        if (!names.inferred().isEmpty()) {
            findings.add(ModelCost.withAffected(
                    inferredNames(),
                    lines.entrySet().stream()
                            .filter(it -> names.inferred().containsValue(it.getKey()))
                            .map(Map.Entry::getValue)
                            .toList()));
        }
        // Drop irrelevant findings: most holders serve no model, and activity does not change cost.
        Set<Finding.Code> irrelevant = Set.of(
                Finding.Code.MISSING_LABEL,
                Finding.Code.NO_ACTIVITY,
                Finding.Code.ACTIVITY_FALLBACK,
                Finding.Code.IMPOSSIBLE_VALUE);
        cards.findings().stream().filter(it -> !irrelevant.contains(it.code())).forEach(findings::add);
        lines.keySet().forEach(model -> counted.putIfAbsent(model, ModelTokens.NONE));
        MissingTokens.Nameless nameless = MissingTokens.Nameless.of(counted);
        Optional<PriceLookup> prices = policy.prices().map(list -> new PriceLookup(list, names));
        counted.forEach((name, tokens) -> {
            Optional<ModelCost> cost = Optional.ofNullable(lines.get(name))
                    .map(line -> ModelCost.of(line, Optional.ofNullable(uncountedLines.get(name))));
            ModelSplit split = new ModelSplit(name, cost, tokens, nameless, policy, prices);
            models.add(split.model);
            tenants.addAll(split.tenants);
            split.tenants.forEach(line -> byTenant.put(List.of(line.tenant().orElse(""), name), line));
            findings.addAll(split.findings);
        });
    }

    private TokenStatement(TokenStatement whole, String tenant) {
        this.window = whole.window;
        this.currency = whole.currency;
        this.policy = whole.policy;
        this.names = whole.names;
        this.labelled = Optional.empty();
        whole.tenants.stream()
                .filter(line -> line.tenant().equals(Optional.of(tenant)))
                .forEach(tenants::add);
        tenants.forEach(line -> byTenant.put(List.of(tenant, line.model()), line));
        findings.addAll(FindingTable.withoutDetails(whole.findings));
    }

    private static Statement statementOf(LedgerData byModel, RateCard rates) {
        return Statement.of(Ledger.of(byModel), rates, ServedModels.MODEL_LABEL);
    }

    private static Map<String, Line> linesOf(Statement cards) {
        Map<String, Line> lines = new HashMap<>();
        cards.lines()
                .forEach(line -> line.key().get(ServedModels.MODEL_LABEL).ifPresent(model -> lines.put(model, line)));
        return lines;
    }

    private Finding inferredNames() {
        return Finding.of(
                Finding.Code.ALIKE_VALUES,
                "Some names differ from just one served model's in a publisher, folder or separator, and count as it: "
                        + Texts.some(
                                names.inferred().entrySet(),
                                it -> Texts.excerpt(it.getKey()) + " as " + Texts.excerpt(it.getValue()))
                        + ".",
                "Confirm each with an alias (TokenPolicy.withAlias), or give it an alias of its own if it is another model.");
    }

    /** Splits by output tokens. */
    public static TokenStatement of(Ledger ledger, RateCard rates) {
        return of(ledger, rates, TokenPolicy.outputOnly());
    }

    /**
     * Takes a ledger that is not narrowed by {@code where}.
     *
     * @throws BadInputException if a card has no rate, a model has no token price, or the two are in different currencies
     */
    public static TokenStatement of(Ledger ledger, RateCard rates, TokenPolicy policy) {
        Currency currency = policy.prices().map(TokenPrices::currency).orElse(rates.currency());
        if (!currency.equals(rates.currency())) {
            throw new BadInputException(
                    "The token prices are in " + currency + ", and the rate card in " + rates.currency());
        }
        return new TokenStatement(ledger, rates, policy);
    }

    /** The ledger, with the model that each holder served as its label {@code served_model}. */
    @Internal
    public Ledger labelledLedger() {
        return labelled.orElseThrow().get();
    }

    /** The time that is billed, which is the ledger's. */
    public Window window() {
        return window;
    }

    /** The rate card's currency, which all costs are in. */
    public Currency currency() {
        return currency;
    }

    /** The policy by which each model's cost was split. */
    public TokenPolicy policy() {
        return policy;
    }

    /** The models, ordered by name. */
    public List<ModelLine> models() {
        return Collections.unmodifiableList(models);
    }

    /** Returns the line of one served model, by any of its spellings. It refuses a name that has none. */
    public ModelLine model(String name) {
        return findModel(name)
                .orElseThrow(() -> new BadInputException("No model is called " + Texts.excerpt(name)
                        + ". For one that was not served, findModel is empty."));
    }

    /** As {@link #model}, and empty if there is no such line. */
    public Optional<ModelLine> findModel(String name) {
        return Stream.of(name, names.of(name))
                .flatMap(spelling -> models.stream().filter(line -> line.model().equals(spelling)))
                .findFirst();
    }

    /** The tenants' lines, by model and then by name, with each model's unattributed line last. */
    public List<TenantLine> tenants() {
        return Collections.unmodifiableList(tenants);
    }

    /** A model's unattributed line. Empty if tenants account for all of its tokens and cost. */
    public Optional<TenantLine> unattributed(String model) {
        return Optional.ofNullable(byTenant.get(List.of("", model(model).model())));
    }

    /** Returns the line of one tenant on one model. It refuses a pair that has none. */
    public TenantLine tenant(String name, String model) {
        return findTenant(name, model)
                .orElseThrow(() -> new BadInputException("No line is of " + Texts.excerpt(name) + " on "
                        + Texts.excerpt(model) + ". For a tenant that did not use it, findTenant is empty."));
    }

    /** As {@link #tenant}, and empty if there is no such line. */
    public Optional<TenantLine> findTenant(String name, String model) {
        return Optional.ofNullable(byTenant.get(List.of(name, model)))
                .or(() -> Optional.ofNullable(byTenant.get(List.of(name, names.of(model)))))
                .filter(line -> line.tenant().isPresent());
    }

    /** Keeps one tenant's lines. It drops the models' lines and the findings' details, which tell of others. */
    public TokenStatement forTenant(String name) {
        return new TokenStatement(this, name);
    }

    /** One tenant's lines, for all models. The list is empty if the tenant used none. */
    public List<TenantLine> linesOf(Tenant tenant) {
        return tenants.stream()
                .filter(line -> line.tenant().equals(Optional.of(tenant.id())))
                .toList();
    }

    /** Read these before you send an invoice. */
    public List<Finding> findings() {
        return Collections.unmodifiableList(findings);
    }

    /** Returns the models and their tenants aligned for a terminal, followed by the amounts that findings affect. */
    public String toTable() {
        return TokenFormats.table(this);
    }

    /** Returns the models, tenants and findings as JSON. */
    @Override
    public String toJson() {
        return TokenFormats.json(this);
    }

    /** The tenants' lines, whose costs sum to the models'. */
    public String toCsv() {
        return TokenFormats.csv(this);
    }

    @Override
    public String toString() {
        return "TokenStatement " + window + ": " + Texts.count(models.size(), "model") + ", "
                + Texts.count(tenants.size(), "tenant line") + ", " + Texts.count(findings.size(), "finding");
    }
}
