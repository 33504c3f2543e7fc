package io.gpuaas.cost.token;

import io.gpuaas.allocation.ledger.tokens.ModelTokens;
import io.gpuaas.allocation.ledger.tokens.RequestCounts;
import io.gpuaas.model.quantity.Tokens;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Estimates the tokens of log records that lack a count or a model. Their share of the cost is left unattributed, so
 * that other tenants do not pay for it. No estimate is needed if the model's engines were scraped.
 */
final class MissingTokens {
    final Tokens estimate;

    /** Whether more tokens are missing than known, or the amount cannot be estimated. No tenant's share is then known. */
    final boolean isMostlyMissing;

    /** The tenants whose requests mostly lack a count that the cost split needs. */
    final Set<String> withoutCost;

    /** The tenants whose requests mostly lack a count that a price list may need. */
    final Set<String> withoutCharge;

    private final RequestCounts logged;
    private final Tokens ofNameless;

    MissingTokens(ModelTokens counted, Tokens gateway, Nameless nameless, TokenPolicy.Weights weights) {
        boolean isNeeded = counted.engine().isEmpty();
        this.logged = isNeeded ? counted.logged() : RequestCounts.NONE;
        this.ofNameless = isNeeded ? nameless.shareOf(gateway) : Tokens.NONE;
        Tokens ofLacking = scaled(
                logged.tokens(), logged.lackInput(), logged.withInput(), logged.lackOutput(), logged.withOutput());
        Tokens all = ofLacking.plus(ofNameless);
        // Tokens that the Endpoint Picker counted beyond the logs are already unattributed.
        this.estimate = Tokens.of(all.input(), Math.max(0, all.output() - counted.unlogged()))
                .withCached(all.cached());

        // A count that no record has is missing for all tenants alike, so the split ignores it if it can.
        boolean isSplittable = weights.of(gateway).signum() > 0;
        boolean needsInput = weights.weighsInput() && (gateway.input() > 0 || !isSplittable);
        boolean needsOutput = weights.output().signum() > 0 && (gateway.output() > 0 || !isSplittable);
        this.isMostlyMissing = weights.of(estimate).compareTo(weights.of(gateway)) > 0
                || (needsInput && logged.lackInput() > 0 && logged.withInput() == 0)
                || (needsOutput && logged.lackOutput() > 0 && logged.withOutput() == 0);
        Map<String, RequestCounts> tenants = isNeeded ? counted.incomplete() : Map.of();
        boolean hasNothing = gateway.equals(Tokens.NONE);
        this.withoutCost = mostlyLacking(tenants, needsInput, needsOutput);
        this.withoutCharge =
                mostlyLacking(tenants, gateway.input() > 0 || hasNothing, gateway.output() > 0 || hasNothing);
    }

    private static Set<String> mostlyLacking(Map<String, RequestCounts> tenants, boolean input, boolean output) {
        return tenants.entrySet().stream()
                .filter(it -> !it.getKey().isEmpty())
                .filter(it -> (input && it.getValue().mostLackInput())
                        || (output && it.getValue().mostLackOutput()))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    /** Multiplies the input and the output each by a fraction. It rounds up, so that a nonzero count never becomes zero. */
    private static Tokens scaled(Tokens tokens, long inputTimes, long inputOver, long outputTimes, long outputOver) {
        return Tokens.of(
                        scaled(tokens.input(), inputTimes, inputOver), scaled(tokens.output(), outputTimes, outputOver))
                .withCached(scaled(tokens.cached(), inputTimes, inputOver));
    }

    private static long scaled(long count, long times, long over) {
        return over == 0
                ? 0
                : BigDecimal.valueOf(count)
                        .multiply(BigDecimal.valueOf(times))
                        .divide(BigDecimal.valueOf(over), 0, RoundingMode.CEILING)
                        .longValueExact();
    }

    /** Describes how the estimate was made, for a finding. */
    String basis() {
        List<String> parts = new ArrayList<>();
        long requests = Math.max(
                logged.withInput() > 0 ? logged.lackInput() : 0, logged.withOutput() > 0 ? logged.lackOutput() : 0);
        if (requests > 0) {
            parts.add("its mean request for " + Texts.count(requests, "request") + " with a count missing");
        }
        if (!ofNameless.equals(Tokens.NONE)) {
            parts.add("its share of the tokens that name no model");
        }
        return String.join(", and ", parts);
    }

    /** The tokens of records that name no model. They are attributed to the models in proportion to their own tokens. */
    record Nameless(Tokens tokens, Tokens named) {
        static Nameless of(Map<String, ModelTokens> models) {
            Tokens nameless = models.getOrDefault("", ModelTokens.NONE).gateway();
            Stream<Tokens> named = models.entrySet().stream()
                    .filter(it -> !it.getKey().isEmpty() && !nameless.equals(Tokens.NONE))
                    .map(it -> it.getValue().gateway());
            return new Nameless(nameless, named.reduce(Tokens.NONE, Tokens::plus));
        }

        Tokens shareOf(Tokens model) {
            return scaled(tokens, model.input(), named.input(), model.output(), named.output());
        }
    }
}
