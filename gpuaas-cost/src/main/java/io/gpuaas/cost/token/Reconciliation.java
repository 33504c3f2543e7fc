package io.gpuaas.cost.token;

import io.gpuaas.allocation.ledger.tokens.ModelTokens;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.Tokens;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;

/** Compares one model's gateway counts with its engines and cards, and reports each difference with the cost affected. */
final class Reconciliation {
    private static final double TOLERATED_GAP = 0.03;

    private final String name;
    private final Optional<ModelCost> cost;
    private final ModelTokens counted;
    private final Tokens gateway;
    private final TokenPolicy.Weights weights;

    /** The weight of all the tokens that share the cost. */
    private final BigDecimal whole;

    private final List<Finding> findings = new ArrayList<>();

    Reconciliation(
            String model,
            Optional<ModelCost> cost,
            ModelTokens counted,
            Tokens gateway,
            TokenPolicy.Weights weights,
            Tokens unattributed) {
        this.name = "'" + Texts.excerpt(model) + "'";
        this.cost = cost;
        this.counted = counted;
        this.gateway = gateway;
        this.weights = weights;
        this.whole = weights.of(gateway)
                .subtract(weights.of(counted.tenants().getOrDefault("", Tokens.NONE)))
                .add(weights.of(unattributed));
    }

    /** Whether the scraped engines appear to be exactly those on the model's cards. A cost per token is valid only then. */
    boolean coversItsCards() {
        return counted.cardless().isEmpty()
                && counted.engine()
                        .filter(engine -> isGap(gateway.output() - engine.output(), engine.output()))
                        .isEmpty();
    }

    List<Finding> findings(MissingTokens missing, Tokens setAside, boolean hasPrices) {
        counted.engine().filter(it -> !counted.tenants().isEmpty()).ifPresent(it -> againstEngines(it, hasPrices));
        againstPicker();
        againstCards();
        if (cost.isPresent()) {
            againstMissing(missing, setAside);
        }
        return findings;
    }

    private void againstMissing(MissingTokens missing, Tokens setAside) {
        String advice = "Mend or remove those records, or scrape its engines, which count their tokens.";
        if (gateway.output() == 0 && gateway.input() > 0 && !weights.weighsInput()) {
            addForAll(
                    Finding.Code.NO_TOKENS,
                    "The tenants of " + name + " have input and no count of output, so all its cost is unattributed.",
                    "Log the output or the total, or split by weights (TokenPolicy.weighted).");
        } else if (missing.isMostlyMissing) {
            addForAll(
                    Finding.Code.INCOMPLETE_RECORDS,
                    "Much of what " + name + " may have served lacks a count of tokens or a model, and no engine of it"
                            + " was counted. No tenant's share is known, so all its cost is unattributed.",
                    advice);
        } else if (weights.of(setAside).signum() > 0) {
            add(
                    Finding.Code.INCOMPLETE_RECORDS,
                    "No engine of " + name + " was counted, so the cost of an estimated " + missing.estimate
                            + " is unattributed: " + missing.basis() + "."
                            + (missing.withoutCost.isEmpty()
                                    ? ""
                                    : " So is all that of " + Texts.some(new TreeSet<>(missing.withoutCost))
                                            + ", most of whose requests lack a count."),
                    advice,
                    setAside);
        }
    }

    private void againstEngines(Tokens engine, boolean hasPrices) {
        String counts = "The engines of " + name + " counted " + engine + ", and its gateway " + gateway + ". ";
        if (isGap(engine.output() - gateway.output(), engine.output())
                || isGap(engine.input() - gateway.input(), engine.input())) {
            add(
                    Finding.Code.TOKEN_GAP,
                    counts + "What only the engines saw is unattributed.",
                    "Look for lost records, streams without usage, and traffic around the gateway.",
                    ModelSplit.unexplained(engine, gateway));
        } else if (isGap(gateway.output() - engine.output(), engine.output())
                || isGap(gateway.input() - engine.input(), engine.input())) {
            add(
                    Finding.Code.TOKEN_GAP,
                    counts + "Tenants pay by the gateway's count.",
                    "Look for engines that are not scraped, and for records that are logged twice.",
                    ModelSplit.unexplained(gateway, engine));
        } else if ((weights.weighsInput() || hasPrices) && isGap(engine.cached() - gateway.cached(), engine.input())) {
            add(
                    Finding.Code.TOKEN_GAP,
                    counts + "Tenants pay for the other cached tokens as for uncached ones.",
                    "Start vLLM with --enable-prompt-tokens-details, and have the gateway record cached tokens.",
                    Tokens.of(engine.cached() - gateway.cached(), 0));
        }
    }

    private void againstPicker() {
        if (isGap(counted.unlogged(), counted.unlogged() + gateway.output())) {
            add(
                    Finding.Code.TOKEN_GAP,
                    "Logs stand in for the gateway's counters of " + name + ", which counted "
                            + Texts.count(counted.unlogged(), "more output token")
                            + " in their time. No tenant pays for those.",
                    "Give the logs of every gateway, or name each log's cluster (Ledger.withCluster).",
                    Tokens.of(0, counted.unlogged()));
        }
        if (!counted.folded().equals(Tokens.NONE)) {
            add(
                    Finding.Code.TENANTS_FOLDED,
                    "The Endpoint Picker counted some tenants of " + name
                            + " as 'other'. Those tokens are unattributed, so any tenant's own line may be short.",
                    "It keeps only 1,000 tenants apart. Bill from the gateway's access logs.",
                    counted.folded());
        }
    }

    /** This finding has no amounts, since the time and cost of the missing cards are unknown. */
    private void againstCards() {
        if (cost.isEmpty() || !counted.cardless().isEmpty()) {
            findings.add(
                    Finding.of(
                            Finding.Code.MODEL_WITHOUT_CARDS,
                            (counted.cardless().isEmpty()
                                            ? "No holder of cards serves " + name + " under that name"
                                            : "These engines of " + name + " are on no card of the ledger: "
                                                    + Texts.some(
                                                            counted.cardless(),
                                                            pod -> pod.isEmpty() ? "one with no pod label" : pod))
                                    + ". Its cost is "
                                    + (cost.isPresent() ? "only that of its other cards." : "unknown."),
                            "Scrape its engines with their pod and namespace labels, or label its holders served_model. If it is an adapter or another name, give it an alias (TokenPolicy.withAlias)."));
        }
    }

    private void add(Finding.Code code, String message, String advice, Tokens affected) {
        Finding finding = Finding.of(code, message, advice);
        findings.add(cost.map(it -> it.withAffected(finding, weights.of(affected), whole))
                .orElse(finding));
    }

    private void addForAll(Finding.Code code, String message, String advice) {
        Finding finding = Finding.of(code, message, advice);
        findings.add(cost.map(it -> it.withAffected(finding, BigDecimal.ONE, BigDecimal.ONE))
                .orElse(finding));
    }

    private static boolean isGap(long missing, long whole) {
        return (double) missing > TOLERATED_GAP * (double) whole;
    }
}
