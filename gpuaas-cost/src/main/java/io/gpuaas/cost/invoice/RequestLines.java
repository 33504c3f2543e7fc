package io.gpuaas.cost.invoice;

import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.contract.Terms;
import io.gpuaas.metrics.dialect.JobDetails;
import io.gpuaas.model.time.Span;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Charges the CPU and memory that GPU pods requested, for as long as each held a GPU, to the payers whose terms price them. */
final class RequestLines {
    private enum Resource {
        CPU(Terms.CPU, JobDetails.CPU, InvoiceLine.Kind.CPU, "CPU", 1),
        MEMORY(Terms.MEMORY, JobDetails.MEMORY, InvoiceLine.Kind.MEMORY, "Memory", 1 << 30);

        final String item;
        final String label;
        final InvoiceLine.Kind kind;
        final String title;
        final long perUnit;

        Resource(String item, String label, InvoiceLine.Kind kind, String title, long perUnit) {
            this.item = item;
            this.label = label;
            this.kind = kind;
            this.title = title;
            this.perUnit = perUnit;
        }
    }

    private static final long HOUR = 3_600_000;

    private RequestLines() {}

    static void add(Ledger ledger, Billing billing, Drafts drafts) {
        if (billing.contracts()
                .allTerms()
                .allMatch(terms -> Stream.of(Resource.values())
                        .allMatch(it -> terms.priceOf(it.item, drafts.currency).isEmpty()))) {
            return;
        }
        String label = billing.policy().payer();
        Map<String, Map<Key, List<Span>>> byPayer = new TreeMap<>();
        ledger.visitHeld(
                Map.of(0, ledger),
                Stream.of(label, "cluster", "namespace", "pod", JobDetails.JOB, JobDetails.CPU, JobDetails.MEMORY)
                        .distinct()
                        .toList(),
                share -> (key, times) -> {
                    if (!HeldUseReader.isOfPlatform(key, billing.policy())) {
                        byPayer.computeIfAbsent(key.get(label).orElse(""), it -> new HashMap<>())
                                .computeIfAbsent(key, it -> new ArrayList<>())
                                .addAll(times.values());
                    }
                });
        byPayer.forEach((payer, pods) -> Stream.of(Resource.values())
                .forEach(resource -> drafts.of(payer)
                        .terms
                        .priceOf(resource.item, drafts.currency)
                        .ifPresent(price -> add(resource, price, pods, drafts.of(payer)))));
    }

    private static void add(Resource resource, Terms.UnitPrice price, Map<Key, List<Span>> pods, Draft draft) {
        Map<String, BigDecimal> byPod = new HashMap<>();
        pods.forEach((key, spans) -> key.get(resource.label)
                // Without a name, the cards of one pod cannot be told from several pods.
                .filter(it -> it.matches("\\d{1,18}(\\.\\d{1,9})?")
                        && (key.get("pod").isPresent()
                                || key.get(JobDetails.JOB).isPresent()))
                .ifPresentOrElse(
                        it -> byPod.merge(
                                HeldUseReader.podOf(key),
                                new BigDecimal(it)
                                        .multiply(BigDecimal.valueOf(Span.totalLength(Span.joined(spans, 0))))
                                        .divide(BigDecimal.valueOf(resource.perUnit * HOUR), ExactSteps.PRECISION),
                                BigDecimal::add),
                        () -> draft.unknown.add(resource.title + " that some pods requested")));
        BigDecimal quantity = Sums.total(byPod.values(), it -> it);
        if (quantity.signum() > 0) {
            draft.lines.add(InvoiceLine.priced(
                            resource.kind,
                            resource.title + " requested by GPU pods",
                            quantity,
                            price.unit(),
                            price.perUnit())
                    .podWeights(() -> byPod)
                    .build());
        }
    }
}
