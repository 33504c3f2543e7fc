package io.gpuaas.cli;

import java.util.Map;
import java.util.regex.Pattern;

/** The library's messages name a Java method in brackets. On the command line the flag or command takes its place. */
final class FlagHints {
    static final Map<String, String> FLAGS = Map.ofEntries(
            Map.entry("AccessLog.of", "--log"),
            Map.entry("AccessLog.withField", "--log-field"),
            Map.entry("Advice.toJson", "gpuaas advise --format json"),
            Map.entry("Billing.withOtherUse", "--other-usage"),
            Map.entry("Billing.withTokens", "--tokens"),
            Map.entry("Chargeback.allowEnds", "--allow-ends"),
            Map.entry("Chargeback.allowNoPolicy", "--policy, and a file with only 'payer: team'"),
            Map.entry("Chargeback.allowPartial", "--allow-partial"),
            Map.entry("Chargeback.allowUnsized", "--allow-unsized"),
            Map.entry("ClientBuilder.caFile", "--ca-file"),
            Map.entry("ClientBuilder.timeout", "--timeout"),
            Map.entry("Doctor", "gpuaas doctor"),
            Map.entry("Doctor.examine", "--at"),
            Map.entry("ExporterValues", "gpuaas helm-values"),
            Map.entry("InvoiceBook.correct", "--contracts"),
            Map.entry("Invoices.withBalances", "--books"),
            Map.entry("Ledger.where", "--where"),
            Map.entry("Ledger.withCluster", "--cluster"),
            Map.entry("Ledger.withOwners", "--owners"),
            Map.entry("LedgerFiles.readAvailable", "--allow-partial"),
            Map.entry("LedgerFiles.topUp", "gpuaas meter"),
            Map.entry("LedgerFiles.write", "--again"),
            Map.entry("MeasureSettings.Builder.teamLabel", "--team-label"),
            Map.entry("MeasureSettings.Builder.vllmPrefix", "--vllm-prefix"),
            Map.entry("Meter", "gpuaas bill"),
            Map.entry("Meter.read", "--prometheus and --sacct"),
            Map.entry("Meter.Builder.allowPartial", "--allow-partial"),
            Map.entry("Meter.Builder.energy", "gpuaas meter --energy"),
            Map.entry("Meter.Builder.maxSilence", "--max-silence"),
            Map.entry("Meter.Builder.dialects", "--dialects"),
            Map.entry("Meter.Builder.migSlices", "--mig-slices MODEL=N"),
            Map.entry("Meter.Builder.resources", "--resources"),
            Map.entry("Meter.Builder.slice", "--slice"),
            Map.entry("OpenCostPrices", "gpuaas prices"),
            Map.entry("Prometheus.at", "--prometheus"),
            Map.entry("Prometheus.Builder.match", "--match"),
            Map.entry("Prometheus.Builder.readPath", "--read"),
            Map.entry("Prometheus.Builder.tenant", "--tenant"),
            Map.entry("Recorder", "gpuaas record"),
            Map.entry("Recorder.Builder.cluster", "--cluster"),
            Map.entry("Review.Builder.history", "--kueue or --live"),
            Map.entry("Review.Builder.signals", "--prometheus or --signals"),
            Map.entry("Sacct.read", "--sacct"),
            Map.entry("Sacct.withZone", "--sacct-zone"),
            Map.entry("StatementFolder.correct", "--correct"),
            Map.entry("TokenPolicy.weighted", "--split"),
            Map.entry("TokenPolicy.withAlias", "--alias NAME=MODEL"),
            Map.entry("TokenPolicy.withPrices", "--token-prices"),
            Map.entry("WorkloadHistory.readSacct", "--queue-by"),
            Map.entry("WorkloadHistory.readUsage", "--queue-by"));

    private static final Pattern METHOD = Pattern.compile("\\(([A-Z][A-Za-z.]{1,60})\\)");

    private FlagHints() {}

    static String in(String message) {
        return METHOD.matcher(message).replaceAll(it -> "(" + FLAGS.getOrDefault(it.group(1), it.group(1)) + ")");
    }
}
