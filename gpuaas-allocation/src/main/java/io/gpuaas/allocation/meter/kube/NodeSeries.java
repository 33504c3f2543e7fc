package io.gpuaas.allocation.meter.kube;

import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.allocation.meter.lifecycle.NodeFacts;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.allocation.meter.lifecycle.ValueHistory;
import io.gpuaas.metrics.stream.Gaps;
import io.gpuaas.metrics.stream.SampleRuns;
import io.gpuaas.metrics.stream.ScrapedPeriod;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** The kube-state-metrics series of one node, and the history derived from them. */
final class NodeSeries {
    /** Each value is one resource with its amount. */
    final SampleRuns<Labels> capacity;

    final SampleRuns<Labels> labels;

    final SampleRuns<Labels> annotations;
    final SampleRuns<Labels> poolLabels;

    NodeSeries(Gaps gaps) {
        this.annotations = new SampleRuns<>(gaps);
        this.poolLabels = new SampleRuns<>(gaps);
        this.capacity = new SampleRuns<>(gaps);
        this.labels = new SampleRuns<>(gaps);
    }

    /** {@code open} is a silence that has not ended. It counts as a gap for a node that was listed when it began. */
    NodeHistory history(
            String cluster, String name, PodSeries.Setting setting, Optional<Span> open, List<Lifetime> lifetimes) {
        List<ScrapedPeriod> scraped = setting.scraped(capacity.all());
        List<Span> seen = ScrapedPeriod.spans(scraped);
        List<Span> unseen = new ArrayList<>();
        for (int i = 1; i < seen.size(); i++) {
            Optional.of(seen.get(i - 1).gapUntil(seen.get(i)))
                    .filter(gap -> setting.canBridge(gap) && !hadLeft(gap, setting, lifetimes))
                    .ifPresent(unseen::add);
        }
        if (!seen.isEmpty()) {
            long end = seen.get(seen.size() - 1).end();
            open.filter(silence -> end > silence.start())
                    .ifPresent(silence -> unseen.add(new Span(end, silence.end())));
        }
        return new NodeHistory(
                cluster,
                name,
                Optional.of(facts(name, setting)),
                seen,
                unseen,
                setting.watched(),
                lifetimes,
                LabelRuns.history(poolLabels.all(), setting));
    }

    /** A node missing from a scraped cluster has left, unless one of its pods outlasts the gap, as when a shard is down. */
    private static boolean hadLeft(Span gap, PodSeries.Setting setting, List<Lifetime> lifetimes) {
        return Span.totalLength(gap.within(setting.watched())) > setting.gaps().maxGap()
                && lifetimes.stream()
                        .noneMatch(lifetime -> lifetime.held().within(gap).equals(gap));
    }

    private ValueHistory<NodeFacts> facts(String name, PodSeries.Setting setting) {
        ValueHistory<Labels> amounts = LabelRuns.history(capacity.all(), setting);
        ValueHistory<Labels> named = LabelRuns.history(labels.all(), setting);
        ValueHistory<Labels> annotated = LabelRuns.history(annotations.all(), setting);
        LongFunction<NodeFacts> at = time -> {
            Map<String, Long> offered = new TreeMap<>();
            amounts.at(time).asMap().forEach((resource, amount) -> offered.put(resource, Long.parseLong(amount)));
            NodeFacts own = NodeFacts.of(named.at(time), annotated.at(time), offered, false);
            return NodeFacts.of(
                    named.at(time),
                    annotated.at(time),
                    offered,
                    setting.context().runsHami().test(name, own));
        };
        ValueHistory<NodeFacts> facts = ValueHistory.of(at.apply(Long.MIN_VALUE));
        Stream.of(amounts, named, annotated)
                .flatMap(history -> history.changes().stream())
                .sorted()
                .forEach(time -> facts.change(time, at.apply(time)));
        return facts;
    }
}
