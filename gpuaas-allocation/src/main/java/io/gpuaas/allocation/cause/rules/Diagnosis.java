package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.allocation.queue.WorkloadHistory;
import io.gpuaas.metrics.dialect.DcgmField;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.dialect.TrainMetrics;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.metrics.exporter.translate.TranslatingReader;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.stream.Gaps;
import io.gpuaas.metrics.stream.SeriesReader;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.function.ObjLongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Splits a ledger's time by reason. The amounts of time and work come from the ledger alone. The signals only decide
 * the reason for each inactive millisecond, so the parts always sum to the capacity.
 */
public final class Diagnosis {

    /** The metric names of each signal that could explain low activity. */
    private static final List<List<String>> EXPLAINING = List.of(
            DcgmGauge.GPU_UTIL.names(),
            DcgmField.DRAM_ACTIVE.names(),
            List.of(KubeMetrics.THROTTLED_PERIODS),
            TrainMetrics.ANY_STEP,
            List.of(TrainMetrics.WAIT_RATIO));

    private final HoldingTable table;
    private final Span window;
    private final List<Job> jobs;
    private final boolean mayServeModels;
    private final HeldTime held;
    private final ClusterSignals cluster;
    private final FreeTime free;
    private final NodeDomains domains;
    private final CardFaults faults = new CardFaults();
    private final Optional<Signals> reader;

    /** The reader is not used after the constructor returns. */
    public Diagnosis(
            LedgerData data,
            Optional<SampleReader> samples,
            Dialects dialects,
            Gaps gaps,
            Optional<WorkloadHistory> history,
            Optional<QueueSet> queues,
            Thresholds thresholds) {
        this.table = data.table();
        this.window = Span.of(data.window());
        this.reader = samples.map(it -> new Signals(
                SeriesReader.of(new TranslatingReader(it, dialects), gaps, metrics(), data.window()),
                window,
                dialects));
        Holders holders = new Holders(table, window);
        this.jobs = holders.jobs;
        this.mayServeModels = holders.mayServeModels();
        this.held = new HeldTime(table, thresholds);
        this.cluster = new ClusterSignals(table.cardShares().stream()
                .filter(cardShare -> cardShare.origin().hasCapacity())
                .map(CardShare::cluster)
                .collect(Collectors.toSet()));
        Optional<TrainingSignals> training = reader.map(it -> new TrainingSignals(it, holders, thresholds));
        training.ifPresent(TrainingSignals::nameJobs);
        holders.formJobs();
        training.ifPresent(TrainingSignals::read);
        Optional<HolderSignals> signals = reader.map(it -> new HolderSignals(it, new CardGauges(it), holders));
        signals.ifPresent(it -> {
            holders.pods.forEach(Pod::beforeSignals);
            it.read(table);
            holders.jobs.forEach(Checkpoints::find);
            holders.pods.forEach(Pod::afterSignals);
        });
        ActivityPatterns.find(holders, thresholds);
        holders.jobs.forEach(new Startups(window, thresholds)::find);
        holders.occupancies.forEach(new ParkedTime(window, thresholds)::find);
        sumByReason(holders.occupancies);
        signals.ifPresent(it -> {
            it.readLinks();
            it.readMemory();
            faults.read(it.gauges(), holders.jobs);
            cluster.read(it.reader(), it.gauges());
        });
        history.ifPresent(cluster::addWaits);
        this.domains = new NodeDomains(queues, history);
        reader.ifPresent(it -> domains.read(it, cluster));
        this.free = new FreeTime(
                table,
                window,
                holders,
                cluster,
                new FreeTime.WaitingWork(history.map(WorkloadHistory::waits).orElse(List.of()), queues, domains));
    }

    private static List<String> metrics() {
        List<String> fields =
                Stream.of(DcgmField.values()).flatMap(it -> it.names().stream()).toList();
        return Lists.concat(DcgmGauge.allNames(), fields, TrainMetrics.ALL, KubeMetrics.SIGNALS);
    }

    private void sumByReason(List<CardOccupancy> occupancies) {
        TimeByReason byReason = new TimeByReason();
        for (CardOccupancy occupancy : occupancies) {
            occupancy.rows.forEach(
                    row -> held.split(occupancy, row, table.span(row).within(window), byReason));
            occupancy.millis = byReason.drain();
        }
    }

    public List<Job> jobs() {
        return jobs;
    }

    /** False if the ledger has no tokens, and no holder is labelled with a model. */
    public boolean mayServeModels() {
        return mayServeModels;
    }

    public NodeDomains domains() {
        return domains;
    }

    /** The levels that waiting workloads required, and that no node is known to have. */
    public SortedSet<String> unknownLevels() {
        return free.unknownLevels;
    }

    public CardFaults faults() {
        return faults;
    }

    public boolean hasSignals() {
        return reader.isPresent();
    }

    public boolean has(String metric) {
        return reader.filter(it -> it.has(List.of(metric))).isPresent();
    }

    /** The missing metrics that might have explained low activity. */
    public List<String> lacking() {
        return EXPLAINING.stream()
                .filter(names -> names.stream().noneMatch(this::has))
                .map(names -> names.get(0))
                .toList();
    }

    /** The sum of each wait in a queue times the GPUs requested. Empty if no signal counts them. */
    public Optional<GpuTime> queued() {
        return cluster.queuedParts.values().stream()
                .map(sum -> GpuTime.ofPartMillis(
                        BigDecimal.valueOf(sum.build().integral(window)).toBigInteger()))
                .reduce(GpuTime::plus);
    }

    /** Gives the milliseconds of each reason in a part of one of an occupancy's rows. */
    public void split(CardOccupancy occupancy, int row, Span part, ObjLongConsumer<Reason> sink) {
        // The links are read after the occupancies are summed, and change a reason.
        if (part.covers(occupancy.span) && !occupancy.pod.job().talksOverPcie) {
            unpack(occupancy.millis, sink);
        } else {
            TimeByReason byReason = new TimeByReason();
            held.split(occupancy, row, part, byReason);
            unpack(byReason.drain(), sink);
        }
    }

    /** Gives the milliseconds of each reason in a part of a row that nobody held. */
    public void splitUnheld(int row, Span part, ObjLongConsumer<Reason> sink) {
        if (table.cardShareOf(row).state() == CardShare.State.FREE) {
            TimeByReason byReason = new TimeByReason();
            free.split(row, part, byReason);
            unpack(byReason.drain(), sink);
        } else {
            sink.accept(Reason.UNOBSERVED, part.length());
        }
    }

    private static void unpack(long[] parts, ObjLongConsumer<Reason> sink) {
        for (long part : parts) {
            sink.accept(TimeByReason.reasonOf(part), TimeByReason.millisOf(part));
        }
    }
}
