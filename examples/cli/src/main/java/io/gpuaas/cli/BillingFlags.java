package io.gpuaas.cli;

import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.cost.invoice.Billing;
import io.gpuaas.cost.invoice.OtherUse;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.BadInputException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The contracts, and what invoices charge beside GPU time. */
final class BillingFlags {
    @Option(
            names = "--contracts",
            paramLabel = "FILE",
            description = "What was agreed with each payer, in YAML or JSON.")
    @Nullable
    Path contracts;

    @Option(
            names = "--other-usage",
            paramLabel = "FILE",
            description = "CSV with payer, date, item and quantity, for storage, egress and the like.")
    @Nullable
    Path otherUse;

    @Option(
            names = "--tokens",
            description =
                    "Invoices tenants for tokens, in place of the GPU time that served them. --log and --token-prices imply it.")
    boolean chargesTokens;

    @Mixin
    TokenFlags tokens = new TokenFlags();

    /** Returns the flags if tokens are to be metered. */
    @Nullable
    ServingFlags ifTokens(ServingFlags serving) {
        return chargesTokens || tokens.areGiven() || !serving.logs.isEmpty() ? serving : null;
    }

    /** Empty without contracts. */
    Optional<Billing> read(RateCard rates, CostPolicy policy, ServingFlags serving) {
        if (contracts == null && (otherUse != null || chargesTokens || tokens.areGiven())) {
            throw new BadInputException("Tokens and other use are charged only on invoices, so give --contracts too.");
        }
        return Optional.ofNullable(contracts).map(Contracts::read).map(it -> with(it, rates, policy, serving));
    }

    private Billing with(Contracts terms, RateCard rates, CostPolicy policy, ServingFlags serving) {
        Billing billing = Billing.of(rates, terms).withPolicy(policy);
        billing = ifTokens(serving) == null ? billing : billing.withTokens(tokens.policy());
        return otherUse == null ? billing : billing.withOtherUse(OtherUse.read(otherUse));
    }
}
