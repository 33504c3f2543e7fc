package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.DcgmField;
import io.gpuaas.metrics.dialect.DcgmSeries;
import io.gpuaas.metrics.dialect.ExporterPods;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.value.Lists;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Reads a dcgm-exporter gauge for some occupancies, clipped to the span of each. */
final class CardGauges {
    /** The most values in one regular expression, which keeps it within any store's limits. */
    private static final int MAX_MATCHER_VALUES = 255;

    interface Sink {
        void hold(CardOccupancy occupancy, long from, long to, double value);
    }

    private final Signals reader;
    private final DcgmDialect dialect = new DcgmDialect(new ExporterPods(series -> false, pod -> false));

    CardGauges(Signals reader) {
        this.reader = reader;
    }

    Optional<DcgmSeries> interpret(Labels series) {
        return Optional.of(series)
                .filter(it -> DcgmDialect.CARD_LABELS.stream().anyMatch(label -> it.get(label) != null))
                .map(dialect::interpret);
    }

    /** The ledger does not keep an instance's id, so an instance is identified by its pod. Any other part of a card may be a partition. */
    private static List<List<String>> devicesOf(CardOccupancy occupancy) {
        CardShare share = occupancy.cardShare();
        List<String> instances = share.share().equals(Share.WHOLE) && share.profile() == null
                ? List.of("")
                : Lists.concat(
                        List.of(DcgmDialect.workloadName(occupancy.pod.labels)),
                        share.profile() == null ? List.of("") : List.of());
        return share.card().id().stream()
                .flatMap(card -> instances.stream().map(it -> List.of(card, it)))
                .toList();
    }

    void read(List<String> names, Collection<CardOccupancy> occupancies, Sink sink) {
        read(names, occupancies, DcgmField.BLANK, sink);
    }

    /** Byte rates can exceed {@link DcgmField#BLANK}, so they have a higher sentinel for "no data". */
    void readBytes(List<String> names, Collection<CardOccupancy> occupancies, Sink sink) {
        read(names, occupancies, 0x1p47, sink);
    }

    private void read(List<String> names, Collection<CardOccupancy> occupancies, double blank, Sink sink) {
        Map<List<String>, List<CardOccupancy>> byDevice = new HashMap<>();
        occupancies.forEach(occupancy -> devicesOf(occupancy)
                .forEach(device -> byDevice.computeIfAbsent(device, it -> new ArrayList<>())
                        .add(occupancy)));
        if (byDevice.isEmpty()) {
            return;
        }
        Set<String> cards =
                byDevice.keySet().stream().map(it -> it.get(0)).collect(Collectors.toCollection(TreeSet::new));
        // The old dcgm_ metrics identify cards by another label, so they lack this one.
        cards.add("");
        reader.follow(
                names,
                cards.size() > MAX_MATCHER_VALUES
                        ? List.of()
                        : List.of(LabelMatcher.anyOf(DcgmDialect.CARD_LABELS.get(0), cards)),
                series -> interpret(series)
                        .map(it -> List.of(
                                it.uuid(), it.instance().isEmpty() ? "" : DcgmDialect.workloadName(it.labels())))
                        .filter(byDevice::containsKey),
                device -> new Router(Objects.requireNonNull(byDevice.get(device)), blank, sink));
    }

    /** Sends each sample of a device to the occupancies that overlap it. */
    private static final class Router implements SeriesReader.Listener {
        private final Deque<CardOccupancy> coming;
        private final List<CardOccupancy> present = new ArrayList<>(1);
        private final Sink sink;

        private final double blank;

        Router(List<CardOccupancy> occupancies, double blank, Sink sink) {
            this.blank = blank;
            this.coming = new ArrayDeque<>(occupancies.stream()
                    .sorted(Comparator.comparing(CardOccupancy::span, Span.BY_START))
                    .toList());
            this.sink = sink;
        }

        @Override
        public void hold(long from, long to, double value, double next) {
            while (!coming.isEmpty() && coming.getFirst().span.start() < to) {
                present.add(coming.removeFirst());
            }
            for (int i = present.size() - 1; i >= 0; i--) {
                Span span = present.get(i).span;
                if (span.end() <= from) {
                    present.remove(i);
                } else if (value < blank) {
                    sink.hold(present.get(i), Math.max(from, span.start()), Math.min(to, span.end()), value);
                }
            }
        }
    }
}
