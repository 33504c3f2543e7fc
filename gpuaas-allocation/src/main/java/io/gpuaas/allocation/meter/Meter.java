package io.gpuaas.allocation.meter;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.meter.counters.ServingNames;
import io.gpuaas.allocation.meter.join.JobAllocations;
import io.gpuaas.allocation.meter.join.LifecycleJoin;
import io.gpuaas.allocation.meter.join.MigShares;
import io.gpuaas.allocation.meter.lifecycle.Lifecycles;
import io.gpuaas.allocation.meter.lifecycle.SiteResources;
import io.gpuaas.allocation.meter.logs.LoggedTokens;
import io.gpuaas.allocation.meter.samples.MeterSettings;
import io.gpuaas.allocation.meter.samples.SnapshotMeter;
import io.gpuaas.metrics.dialect.ExporterPods;
import io.gpuaas.metrics.dialect.MigSlices;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.metrics.exporter.translate.TranslatingReader;
import io.gpuaas.metrics.measure.MeasureSettings;
import io.gpuaas.metrics.scrape.Scrape;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.metrics.stream.Gaps;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.DoubleConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Works out who held which card, from the raw samples of dcgm-exporter, {@linkplain Dialects other exporters} and kube-state-metrics, from a scheduler's
 * records, or from both. Immutable and thread-safe.
 *
 * <pre>{@code
 * Ledger ledger = Meter.standard().read(source, Window.month("2026-09"));
 * }</pre>
 */
public final class Meter {
    private static final Duration MAX_WINDOW = Duration.ofDays(3660);

    private final MeterSettings settings;
    private final DoubleConsumer progress;

    private Meter(MeterSettings settings, DoubleConsumer progress) {
        this.settings = settings;
        this.progress = progress;
    }

    /** A meter with the default settings. */
    public static Meter standard() {
        return builder().build();
    }

    /** A builder that starts from the default settings. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Meters a window of at most ten years, from dcgm-exporter, kube-state-metrics or both. It also reads before and after
     * the window, to find both ends of any gap that crosses its edges.
     *
     * @throws SourceException if the source fails, has nothing for the window, or covers only part of it
     * @throws BadInputException if a pod's share cannot be sized and its node's cards are unknown too
     */
    public Ledger read(SampleSource source, Window window) {
        requireShort(window);
        return read(source, Lifecycles.NONE, window);
    }

    /**
     * Meters several stores, one after another, into one ledger. The keys name their clusters, as {@link Ledger#withCluster} does.
     * If one store fails, all does.
     */
    public Ledger read(Map<String, ? extends SampleSource> clusters, Window window) {
        List<Ledger> all = new ArrayList<>();
        new TreeMap<String, SampleSource>(clusters)
                .forEach((name, source) -> all.add(read(source, window).withCluster(name)));
        if (all.isEmpty()) {
            throw new BadInputException("Give at least one cluster to meter");
        }
        return all.remove(0).merge(all.toArray(Ledger[]::new));
    }

    /** Takes holders, shares and times from the records, and cards, activity and any other holders from the samples. */
    public Ledger read(SampleSource source, HoldingRecords records, Window window) {
        requireShort(window);
        return read(source, records.toJoin(window, settings.site()), window);
    }

    private Ledger read(SampleSource source, Lifecycles records, Window window) {
        try (SampleReader reader = new TranslatingReader(
                source.open(),
                settings.site().dialects(),
                settings.serving().modelLabel(),
                settings.serving().tenantLabel())) {
            return new MeterRun(reader, window, settings, progress).run(records);
        }
    }

    /** Meters a scheduler's records alone. The ledger has no activity, and no capacity unless they list the nodes. */
    public Ledger read(HoldingRecords records, Window window) {
        requireShort(window);
        Lifecycles lifecycles = records.lifecycles(window, settings.site());
        Span span = Span.of(window);
        FindingCollector findings = new FindingCollector(span);
        boolean isSlurm = lifecycles.kind() == Lifecycles.Kind.JOBS;
        HoldingTable table = isSlurm
                ? JobAllocations.of(lifecycles.jobs(), span, new MigShares(settings.migSlices()), findings)
                : new LifecycleJoin(lifecycles, settings.forJoin(lifecycles, span, span.end()))
                        .join(LifecycleJoin.Exporters.NONE, findings);
        LifecycleCounts.write(lifecycles, span, table);
        List<MeteredPeriod> periods = LedgerData.periodsOf(
                table,
                lifecycles.clusters(),
                isSlurm ? MeteredPeriod.Kind.SACCT : MeteredPeriod.Kind.CARDS,
                List.of(span));
        return Ledger.of(new LedgerData(table, window, periods, findings, lifecycles.notes()));
    }

    /**
     * Meters a usage file. Times with no offset are read in the window's zone. The ledger has no capacity.
     *
     * @throws BadInputException if a row is wrong or ambiguous; the message names its line
     */
    public Ledger read(UsageFile usage, Window window) {
        requireShort(window);
        return Ledger.of(UsageRows.read(usage.sheet, window));
    }

    /**
     * Counts the tokens of the requests that began in the window, by model and tenant. The ledger has no GPU time, so
     * {@linkplain Ledger#merge merge} it with one that has.
     *
     * @throws BadInputException if a usage record is damaged; the message names its line
     */
    public Ledger read(AccessLog log, Window window) {
        requireShort(window);
        return Ledger.of(LoggedTokens.read(log.toRead(), window));
    }

    /**
     * Builds the ledger that the window would have if these scrapes stayed true throughout, for example to price an hour
     * like this one. If no scrape shows a card, the ledger has no cards and a finding says so.
     *
     * @throws BadInputException if a series does not name its card, or a MIG instance has no known share
     */
    public Ledger project(List<Scrape> scrapes, Window window) {
        requireShort(window);
        return SnapshotMeter.of(scrapes, window, settings);
    }

    /** The dialects that it reads. */
    public Dialects dialects() {
        return settings.site().dialects();
    }

    private static void requireShort(Window window) {
        if (window.duration().compareTo(MAX_WINDOW) > 0) {
            throw new BadInputException("The window " + window + " is longer than the limit of ten years");
        }
    }

    /** Changes the meter's settings. */
    public static final class Builder {

        private Duration maxGap = Duration.ofMillis(Gaps.DEFAULT.maxGap());
        private Duration maxSilence = Duration.ofMillis(Gaps.DEFAULT.maxSilence());
        private Duration maxOutage = Duration.ofMillis(Gaps.DEFAULT.maxOutage());
        private List<SiteResources.Entry> resources = List.of();
        private Dialects dialects = Dialects.standard();
        private boolean allowPartial;
        private boolean kubeState = true;
        private boolean tokens = true;
        private boolean jobDetails = true;
        private boolean energy;
        private ServingNames serving = ServingNames.DEFAULT;
        private Predicate<String> exporterPods = pod -> false;
        private final Map<CardModel, Integer> migSlices = new HashMap<>();
        private @Nullable Duration slice;
        private long samplesPerSlice = MeterSettings.DEFAULT_SAMPLES;
        private DoubleConsumer progress = done -> {};

        private Builder() {}

        /** The longest time between two scrapes of a card, a pod or a token counter that is not treated as a gap. The default is 5 minutes. */
        public Builder maxGap(Duration maxGap) {
            this.maxGap = Gaps.checked("The longest gap", maxGap);
            return this;
        }

        /**
         * How long a card may go unscraped and still count as capacity. The default is 24 hours, or up to 100 days if
         * something such as its scrape target shows that it was still there. A value set here replaces both limits.
         */
        public Builder maxSilence(Duration maxSilence) {
            this.maxSilence = Gaps.checked("The longest silence", maxSilence);
            this.maxOutage = maxSilence;
            return this;
        }

        /** Whether to accept, with a finding, a source that covers only part of the window. By default that is an error. */
        public Builder allowPartial(boolean allowPartial) {
            this.allowPartial = allowPartial;
            return this;
        }

        /**
         * Whether to take holders from kube-state-metrics, if the source has it. The default is true. Its node metrics are
         * read either way, to find out which cards are shared.
         */
        public Builder kubeState(boolean kubeState) {
            this.kubeState = kubeState;
            return this;
        }

        /** Whether to count the tokens of inference engines and gateways, if the source has them. The default is true. */
        public Builder tokens(boolean tokens) {
            this.tokens = tokens;
            return this;
        }

        /** Whether to read each pod's Job, priority class, outcome, and requests for CPU and memory from kube-state-metrics. The default is true. */
        public Builder jobDetails(boolean jobDetails) {
            this.jobDetails = jobDetails;
            return this;
        }

        /** Whether to meter each card's energy too, for an {@code EnergyReport}. The default is false. */
        public Builder energy(boolean energy) {
            this.energy = energy;
            return this;
        }

        /** Takes vLLM's metric prefix and the model and tenant labels from the settings that rules and calculators use. */
        public Builder servingNames(MeasureSettings names) {
            this.serving = ServingNames.of(names);
            return this;
        }

        /** An RE2 pattern for the full names of exporter pods that gpuaas does not recognise, so that they hold no card. */
        public Builder exporterPods(String regex) {
            this.exporterPods = ExporterPods.named(regex);
            return this;
        }

        /** Says how many compute slices MIG divides a model into, for a model that gpuaas does not know. */
        public Builder migSlices(String model, int computeSlices) {
            MigSlices.require(model, computeSlices);
            migSlices.put(CardModel.of(model), computeSlices);
            return this;
        }

        /** Says what the site's own resources and Slurm types mean. */
        public Builder resources(ResourceMap resources) {
            this.resources = resources.entries;
            return this;
        }

        /** The accelerators and engines that are read beside dcgm-exporter and vLLM. The default is {@link Dialects#standard}. */
        public Builder dialects(Dialects dialects) {
            this.dialects = dialects;
            return this;
        }

        /** How much time one read covers. By default it follows from the number of cards. It changes no figure. */
        public Builder slice(Duration slice) {
            this.slice = Gaps.checked("A slice", slice);
            return this;
        }

        /** Lets a test split a small fleet into shards, as happens to a large one. */
        Builder samplesPerSlice(long samples) {
            this.samplesPerSlice = samples;
            return this;
        }

        /** Reports progress from 0 to 1, on the thread that called {@link Meter#read}. */
        public Builder onProgress(DoubleConsumer progress) {
            this.progress = progress;
            return this;
        }

        /** Builds the meter. The longest gap may not exceed the longest silence. */
        public Meter build() {
            if (maxGap.compareTo(maxSilence) > 0) {
                throw new BadInputException("The longest gap, " + Texts.duration(maxGap)
                        + ", cannot be over the longest silence, " + Texts.duration(maxSilence));
            }
            MeterSettings settings = new MeterSettings(
                    new Gaps(maxGap.toMillis(), maxSilence.toMillis(), maxOutage.toMillis()),
                    allowPartial,
                    kubeState,
                    tokens,
                    jobDetails,
                    energy,
                    serving,
                    exporterPods,
                    Map.copyOf(migSlices),
                    new SiteResources(resources, dialects),
                    Optional.ofNullable(slice),
                    samplesPerSlice);
            return new Meter(settings, progress);
        }
    }
}
