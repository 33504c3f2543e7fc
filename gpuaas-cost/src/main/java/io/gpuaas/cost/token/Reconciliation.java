package io.gpuaas.cost.token;

import io.gpuaas.allocation.serving.ModelTokens;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.quantity.Tokens;
import java.util.ArrayList;
import java.util.List;

/** Holds one model's gateway against its engines and its cards, and says where they differ. */
final class Reconciliation {
    private static final double TOLERATED_GAP = 0.03;

    private final String name;
    private final ModelTokens counted;
    private final Tokens gateway;
    private final List<Finding> findings = new ArrayList<>();

    private Reconciliation(String model, ModelTokens counted, Tokens gateway) {
        this.name = "'" + Texts.excerpt(model) + "'";
        this.counted = counted;
        this.gateway = gateway;
    }

    static List<Finding> of(ModelLine model, ModelTokens counted, Tokens gateway, TokenPolicy policy) {
        Reconciliation check = new Reconciliation(model.model(), counted, gateway);
        counted.engine().filter(it -> !counted.tenants().isEmpty()).ifPresent(it -> check.againstEngines(it, policy));
        check.againstPicker();
        check.againstCards(model.cost().isPresent());
        if (gateway.output() == 0
                && gateway.input() > 0
                && !policy.weighsInput()
                && model.cost().isPresent()) {
            check.add(
                    Finding.Code.NO_TOKENS,
                    "The tenants of " + check.name + " have input and no output, so all its cost is unattributed.",
                    "For embeddings, split by weights, as with --split 1:1:1.");
        }
        return check.findings;
    }

    private void againstEngines(Tokens engine, TokenPolicy policy) {
        String counts = "The engines of " + name + " counted " + engine + ", and its gateway " + gateway + ". ";
        if (isGap(engine.output() - gateway.output(), engine.output())
                || isGap(engine.input() - gateway.input(), engine.input())) {
            add(
                    Finding.Code.TOKEN_GAP,
                    counts + "What only the engines saw is unattributed.",
                    "Look for lost records, streams without usage, and traffic around the gateway.");
        } else if (isGap(gateway.output() - engine.output(), engine.output())
                || isGap(gateway.input() - engine.input(), engine.input())) {
            add(
                    Finding.Code.TOKEN_GAP,
                    counts + "So the cost of a token may be too high.",
                    "Look for engines that are not scraped, and for records that are logged twice.");
        } else if ((policy.weighsInput() || policy.prices().isPresent())
                && isGap(engine.cached() - gateway.cached(), engine.input())) {
            add(
                    Finding.Code.TOKEN_GAP,
                    counts + "Tenants pay for the other cached tokens as for uncached ones.",
                    "Start vLLM with --enable-prompt-tokens-details, and have the gateway record cached tokens.");
        }
    }

    private void againstPicker() {
        if (isGap(counted.unlogged(), counted.unlogged() + gateway.output())) {
            add(
                    Finding.Code.TOKEN_GAP,
                    "Logs stand in for the Endpoint Picker of " + name + ", which counted "
                            + Texts.count(counted.unlogged(), "more output token")
                            + " in their time. No tenant pays for those.",
                    "Give the logs of every gateway, or name each log's cluster with --cluster (Ledger.withCluster).");
        }
        if (counted.isFolded()) {
            add(
                    Finding.Code.TENANTS_FOLDED,
                    "The Endpoint Picker counted some tenants of " + name
                            + " as 'other', so any tenant's own line may be short.",
                    "It keeps only 1,000 tenants apart. Bill from the gateway's access logs.");
        }
    }

    private void againstCards(boolean hasCost) {
        if (!hasCost || !counted.cardless().isEmpty()) {
            add(
                    Finding.Code.MODEL_WITHOUT_CARDS,
                    (counted.cardless().isEmpty()
                                    ? "No holder of cards serves " + name + " under that name"
                                    : "These engines of " + name + " are on no card of the ledger: "
                                            + Texts.some(counted.cardless().stream()
                                                    .map(pod -> pod.isEmpty() ? "one with no pod label" : pod)
                                                    .toList()))
                            + ". Its cost is " + (hasCost ? "too low." : "unknown."),
                    "Scrape vLLM with its pod and namespace labels, or label its holders served_model. If it is an adapter or another name, give --alias.");
        }
    }

    private void add(Finding.Code code, String message, String advice) {
        findings.add(Finding.of(code, message, advice));
    }

    private static boolean isGap(long missing, long whole) {
        return (double) missing > TOLERATED_GAP * (double) whole;
    }
}
