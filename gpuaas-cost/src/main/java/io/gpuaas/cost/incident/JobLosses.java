package io.gpuaas.cost.incident;

import io.gpuaas.allocation.cause.rules.JobName;
import io.gpuaas.allocation.ledger.Holding;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.policy.Credit;
import io.gpuaas.model.time.Window;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Calculates the allocated time that hung jobs wasted. */
record JobLosses(LossPricing pricing, JobLookup jobs, CardLosses cards) {
    /** Get the incident once all losses are priced. */
    Supplier<Incident> of(JobName job, EventGroup group) {
        Optional<Window> time = Optional.of(group)
                .filter(it -> it.kind() == Incident.Kind.HANG && it.start().isBefore(it.end()))
                .flatMap(it -> pricing.ledger.window().overlap(Window.of(it.start(), it.end())));
        List<Holding> held = jobs.holdingsOf(job, group);
        List<Holding> stalled = held.stream()
                .filter(it -> time.flatMap(it.window()::overlap).isPresent())
                .toList();
        Optional<String> culprit = cards.culprit(held, group.start()).filter(it -> time.isPresent());
        ImmutableIncident.Builder incident = group.incidentOf(
                job.toString(),
                culprit.map(it -> ", as its card " + it + " failed").orElse(""));
        if (time.isEmpty() || stalled.isEmpty()) {
            time.ifPresent(it -> pricing.unknown.add(job.toString()));
            return incident::build;
        }
        String label = job.label().isEmpty() ? "pod" : job.label();
        String[] values = stalled.stream()
                .flatMap(it -> it.owner().label(label).stream())
                .distinct()
                .sorted()
                .toArray(String[]::new);
        Map<String, String> scope = new TreeMap<>(Map.of("namespace", job.namespace(), "team", job.team()));
        scope.values().removeIf(String::isEmpty);
        Ledger all = pricing.during(time.get(), scope);
        Ledger own = all.where(label, values);
        pricing.askFor(own);
        // A policy's credits are limited, so use one for all the pods if nothing else ran in their namespace and team.
        boolean mayBeAlone = culprit.isPresent() && values.length > 1 && !scope.isEmpty();
        if (mayBeAlone) {
            pricing.askFor(all);
        }
        return () -> {
            culprit.ifPresent(card -> {
                Credit whole = LossPricing.credit("hang of " + job + " on the faulty " + card, time.get(), scope);
                incident.addAllCredits(
                        mayBeAlone && pricing.allocated(all).equals(pricing.allocated(own))
                                ? List.of(whole)
                                : Stream.of(values)
                                        .map(value -> whole.where(label, value))
                                        .toList());
            });
            return pricing.price(List.of(own), incident).build();
        };
    }
}
