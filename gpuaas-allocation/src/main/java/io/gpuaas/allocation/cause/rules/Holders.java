package io.gpuaas.allocation.cause.rules;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.ledger.table.TokenCount;
import io.gpuaas.allocation.ledger.table.TokenKey;
import io.gpuaas.allocation.ledger.tokens.ServedModels;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.ExportedLabels;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Groups a ledger's held rows into occupancies, pods and jobs, and finds these by a series' labels. */
final class Holders {
    /** A pod that reappears under the same name after a longer gap has restarted. */
    private static final long MAX_OCCUPANCY_GAP_MILLIS = Duration.ofMinutes(1).toMillis();

    /** An engine's token rows are one scrape interval apart, so gaps up to this long are bridged. */
    private static final long MAX_ROW_GAP_MILLIS = Duration.ofMinutes(5).toMillis();

    final List<CardOccupancy> occupancies = new ArrayList<>();
    final List<Job> jobs = new ArrayList<>();
    private final HoldingTable table;
    private final Span window;
    final List<Pod> pods = new ArrayList<>();

    /** Only series are looked up by name, so these two are filled on first use. */
    private final Map<String, List<Pod>> podsByName = new HashMap<>();

    private final Map<String, List<Job>> jobsByName = new HashMap<>();

    Holders(HoldingTable table, Span window) {
        this.table = table;
        this.window = window;
        Map<String, Map<Object, Pod>> known = new HashMap<>();
        Map<String, String> values = new HashMap<>();
        Map<Pod, Map<List<Object>, CardOccupancy>> latest = new HashMap<>();
        for (int row : heldRowsByStart()) {
            String cluster = table.cardShareOf(row).cluster();
            Labels owner = Objects.requireNonNull(table.labels(row));
            Pod pod = known.computeIfAbsent(cluster, it -> new HashMap<>())
                    .computeIfAbsent(
                            owner.get("pod") == null ? owner : DcgmDialect.workloadName(owner),
                            it -> new Pod(cluster, sharing(owner, values)));
            if (pod.occupancies.isEmpty()) {
                pods.add(pod);
                begin(pod, row);
            } else {
                add(pod, row, latest.computeIfAbsent(pod, it -> placesOf(it.occupancies.get(0))));
            }
        }
        occupancies.forEach(this::readActivity);
    }

    /** Most values but the name are those of many pods, and are then kept once. */
    private static Labels sharing(Labels owner, Map<String, String> values) {
        String[] pairs = new String[2 * owner.size()];
        for (int i = 0; i < owner.size(); i++) {
            pairs[2 * i] = owner.name(i);
            pairs[2 * i + 1] =
                    owner.name(i).equals("pod") ? owner.value(i) : values.computeIfAbsent(owner.value(i), it -> it);
        }
        return Labels.of(pairs);
    }

    /** Rows that start together keep their order. */
    private int[] heldRowsByStart() {
        int[] rows = IntStream.range(0, table.rows())
                .filter(row -> table.owner(row) != HoldingTable.NOBODY
                        && table.span(row).overlaps(window))
                .toArray();
        long[] starts = Arrays.stream(rows).mapToLong(table::start).toArray();
        return IntStream.range(0, rows.length)
                .boxed()
                .sorted((one, other) -> Long.compare(starts[one], starts[other]))
                .mapToInt(i -> rows[i])
                .toArray();
    }

    private CardOccupancy begin(Pod pod, int row) {
        CardOccupancy occupancy =
                new CardOccupancy(pod, table.cardShareOf(row), table.span(row).within(window));
        occupancy.rows.add(row);
        occupancies.add(occupancy);
        pod.occupancies.add(occupancy);
        return occupancy;
    }

    private static List<Object> placeOf(CardShare cardShare, int index) {
        return List.of(cardShare.card(), Optional.ofNullable(cardShare.profile()), cardShare.parts(), index);
    }

    private static Map<List<Object>, CardOccupancy> placesOf(CardOccupancy first) {
        return new HashMap<>(Map.of(placeOf(first.cardShare(), 0), first));
    }

    /** Adds a further row of a pod, given its latest occupancy of each place. */
    private void add(Pod pod, int row, Map<List<Object>, CardOccupancy> latest) {
        Span span = table.span(row).within(window);
        List<Object> place = placeOf(table.cardShareOf(row), 0);
        CardOccupancy occupancy = latest.get(place);
        // Overlapping rows are on two MIG instances or unidentified cards, each with its own activity.
        for (int other = 1; occupancy != null && occupancy.span.end() > span.start(); other++) {
            place = placeOf(table.cardShareOf(row), other);
            occupancy = latest.get(place);
        }
        if (occupancy == null || span.start() - occupancy.span.end() > MAX_OCCUPANCY_GAP_MILLIS) {
            latest.put(place, begin(pod, row));
        } else {
            occupancy.rows.add(row);
            occupancy.span = occupancy.span.hull(span);
        }
    }

    private void readActivity(CardOccupancy occupancy) {
        for (int row : occupancy.rows) {
            CardShare cardShare = table.cardShareOf(row);
            if (cardShare.activityMetric() == null) {
                continue;
            }
            Span whole = table.span(row);
            Span span = whole.within(window);
            if (isFromGpuUtil(cardShare)) {
                occupancy.fromGpuUtil =
                        occupancy.fromGpuUtil.isEmpty() ? new QuarterHourMeans() : occupancy.fromGpuUtil;
                occupancy.fromGpuUtil.add(span, 1);
            }
            if (table.firstActivity(row) < span.end()) {
                occupancy.firstActivity =
                        Math.min(occupancy.firstActivity, Math.max(span.start(), table.firstActivity(row)));
            }
            if (occupancy.activity.isEmpty()) {
                occupancy.activity.reserve(occupancy.span);
            }
            for (long cell = QuarterHourMeans.cellAt(span.start());
                    cell < span.end();
                    cell += QuarterHourMeans.MILLIS) {
                long from = Math.max(cell, span.start());
                long to = Math.min(cell + QuarterHourMeans.MILLIS, span.end());
                occupancy.activity.add(
                        from, to, activeMillis(table, row, whole, cell, from, to) / (double) (to - from));
            }
        }
    }

    /** As {@link HoldingTable#activeMillis} for a piece of one cell, but faster if it is all that the row has there. */
    static double activeMillis(HoldingTable table, int row, Span ofRow, long cell, long from, long to) {
        if (from > Math.max(cell, ofRow.start()) || to < Math.min(cell + QuarterHourMeans.MILLIS, ofRow.end())) {
            return table.activeMillis(row, new Span(from, to));
        }

        int index = QuarterHourMeans.cellsIn(cell + QuarterHourMeans.MILLIS - 1 - ofRow.start());
        return (double) table.work(row, index) / ActivityCells.FULL_ACTIVITY;
    }

    static boolean isFromGpuUtil(CardShare cardShare) {
        String metric = cardShare.activityMetric();
        return metric != null && DcgmGauge.shownAs(metric).compareTo(DcgmGauge.GPU_UTIL) >= 0;
    }

    private static boolean mayBeIn(Labels series, String cluster, String namespace) {
        String named = ExportedLabels.ownValue(series, "namespace");
        return (named.isEmpty() || namespace.isEmpty() || named.equals(namespace))
                && MeteredPeriod.mayBeOneCluster(cluster, series.getOrEmpty("cluster"));
    }

    private static <T> Optional<T> only(Stream<T> all) {
        List<T> two = all.limit(2).toList();
        return two.size() == 1 ? Optional.of(two.get(0)) : Optional.empty();
    }

    Optional<Pod> podOf(Labels series) {
        if (podsByName.isEmpty()) {
            pods.forEach(pod -> podsByName
                    .computeIfAbsent(pod.labels.getOrEmpty("pod"), it -> new ArrayList<>(1))
                    .add(pod));
        }

        String name = ExportedLabels.ownValue(series, "pod");
        return name.isEmpty()
                ? Optional.empty()
                : only(podsByName.getOrDefault(name, List.of()).stream()
                        .filter(pod -> mayBeIn(series, pod.cluster, pod.labels.getOrEmpty("namespace"))));
    }

    /** The job of the series' pod, or else the job that its {@code job} label names. */
    Optional<Job> jobOf(Labels series) {
        if (jobsByName.isEmpty()) {
            jobs.forEach(job -> jobsByName
                    .computeIfAbsent(job.name().name(), it -> new ArrayList<>(1))
                    .add(job));
            jobsByName.put("", List.of());
        }

        return podOf(series)
                .map(Pod::job)
                .or(() -> only(jobsByName.getOrDefault(ExportedLabels.ownValue(series, "job"), List.of()).stream()
                        .filter(job -> mayBeIn(series, job.cluster(), job.name().namespace()))));
    }

    /** Whether the ledger has tokens, or labels a holder with the model that it serves. */
    boolean mayServeModels() {
        return !table.tokens().isEmpty()
                || table.owners().labelNames().stream()
                        .anyMatch(name -> LabelNames.areAlike(name, ServedModels.MODEL_LABEL));
    }

    /** Call this after {@link TrainingSignals#nameJobs}. */
    void formJobs() {
        Optional<ServedModels> servedModels = mayServeModels()
                ? Optional.of(new ServedModels(table, window, UnaryOperator.identity()))
                : Optional.empty();
        List<Gang> gangs = gangs();
        Map<List<Object>, Job> byName = new HashMap<>(2 * pods.size());
        for (int i = 0; i < pods.size(); i++) {
            Pod pod = pods.get(i);
            Optional<String> model = servedModels.flatMap(it -> it.modelOf(pod.cluster, pod.labels));
            Optional<String> deployment = ServedModels.deploymentOf(pod.labels.getOrEmpty("pod"));
            JobName name = nameOf(pod, model.or(() -> deployment), gangs.get(i));
            // Unnamed holders have only their team in common, so each is its own job.
            Object apart = name.name().isEmpty() ? pod : model;
            Job job =
                    byName.computeIfAbsent(List.of(pod.cluster, name, apart), key -> new Job(name, pod.cluster, model));
            if (job.pods.isEmpty()) {
                jobs.add(job);
            }
            pod.join(job);
            job.isDeployment |= deployment.isPresent();
            job.startedWithOthers |= !name.name().isEmpty() && gangs.get(i).size > 1;
        }
        servedModels.ifPresent(this::readTokens);
    }

    private void readTokens(ServedModels servedModels) {
        for (Job job : jobs) {
            job.tokens = new QuarterHourMeans();
            job.engines = new QuarterHourMeans();
        }

        // An engine's counters each have rows of their own, which overlap.
        Map<Pod, StepFunction.Sum> scraped = new LinkedHashMap<>();
        table.tokens()
                .forEach(rows -> rows.forEach(
                        window,
                        (key, span, counts) -> engineOf(key).ifPresent(pod -> {
                            scraped.computeIfAbsent(pod, it -> new StepFunction.Sum())
                                    .add(span, 1);
                            pod.job()
                                    .tokens
                                    .add(span, 1000.0 * (double) TokenCount.OUTPUT.in(counts) / (double) span.length());
                            pod.job().hasPrefillPool |= servedModels.isPrefill(key);
                        })));
        scraped.forEach((pod, times) -> Span.joined(times.build().spans(), MAX_ROW_GAP_MILLIS)
                .forEach(span -> pod.job().engines.add(span, 1)));
    }

    private JobName nameOf(Pod pod, Optional<String> service, Gang gang) {
        JobName name = gang.name;
        String own = pod.labels.getOrEmpty("pod");
        if (service.isPresent() && pod.reportedJob.isEmpty()) {
            return name.named("", service.get());
        }
        if (!name.label().isEmpty()) {
            return name;
        }
        return !pod.reportedJob.isEmpty()
                ? name.named("", pod.reportedJob)
                : JobName.isOfAJob(own) || (pod.occupancies.get(0).span.start() > window.start() && gang.size > 1)
                        ? name
                        : name.named("", own);
    }

    /**
     * Pods whose names differ only in a number may be ranks if they begin and end in the same quarter hours. They count
     * as one job only if they began inside the window.
     */
    private static final class Gang {
        final JobName name;
        int size;

        Gang(JobName name) {
            this.name = name;
        }
    }

    /** Each pod's gang. */
    private List<Gang> gangs() {
        Map<List<Object>, Gang> known = new HashMap<>(2 * pods.size());
        List<Gang> gangs = new ArrayList<>(pods.size());
        for (Pod pod : pods) {
            JobName name = JobName.of(pod.labels);
            Span cells = ActivityCells.cellsOf(pod.occupancies.get(0).span);
            // A span's own hash code is the same for many spans of whole cells.
            Gang gang = known.computeIfAbsent(
                    List.of(cells.start(), pod.cluster, name, cells.length()), it -> new Gang(name));
            gang.size++;
            gangs.add(gang);
        }
        return gangs;
    }

    private Optional<Pod> engineOf(TokenKey key) {
        if (key.source() != TokenKey.Source.ENGINE
                || key.role().equals(TokenKey.NEARBY)
                || key.dialect().isPresent()) {
            return Optional.empty();
        }
        int slash = key.party().indexOf('/');
        String namespace = key.party().substring(0, Math.max(0, slash));
        return podOf(Labels.of(
                "cluster",
                key.cluster(),
                "namespace",
                namespace,
                "pod",
                key.party().substring(slash + 1)));
    }
}
