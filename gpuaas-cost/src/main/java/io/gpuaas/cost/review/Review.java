package io.gpuaas.cost.review;

import io.gpuaas.allocation.cause.Threshold;
import io.gpuaas.allocation.cause.rules.Diagnosis;
import io.gpuaas.allocation.cause.rules.Thresholds;
import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.allocation.queue.WorkloadHistory;
import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.review.advice.AdviceInput;
import io.gpuaas.cost.review.advice.RankedChanges;
import io.gpuaas.cost.review.explanation.CauseBreakdown;
import io.gpuaas.cost.review.explanation.JobLabels;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.metrics.dialect.DcgmField;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.metrics.stream.Gaps;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reviews a ledger with its prices and related metrics, which it reads once: where the time went, how healthy training
 * was, what to change, and whether the platform passes its acceptance checks. Immutable.
 *
 * <pre>{@code
 * Review review = Review.builder(ledger, rates).signals(prometheus).build();
 * review.explanation().cause(Cause.PARKED).cost();
 * review.advice().changes();
 * }</pre>
 */
public final class Review implements JsonResult {
    final Ledger ledger;
    final Usage usage;
    final RateCard rates;
    private final Thresholds thresholds;
    final Optional<WorkloadHistory> history;
    private final Optional<QueueSet> queues;
    final Map<Check, CheckLine> attested;
    final Diagnosis diagnosis;
    private final Dialects dialects;

    final CauseBreakdown causes;
    final List<Finding> findings;

    /** Cached, as it is a copy of the ledger. If two threads race, both make the same one. */
    private volatile @Nullable Ledger withJobs;

    private Review(Builder builder, Optional<SampleReader> reader) {
        this.ledger = builder.ledger;
        this.rates = builder.rates;
        this.thresholds = new Thresholds(Map.copyOf(builder.thresholds));
        this.history = builder.history;
        this.queues = builder.queues;
        this.attested = Map.copyOf(builder.attested);
        // Bill first, so that a missing rate fails before the signals are read, which may take minutes.
        Statement bill = Statement.of(ledger, rates);
        this.usage = bill.usage();
        List<Finding> found = new ArrayList<>(bill.findings());
        this.dialects = builder.dialects;
        this.diagnosis =
                new Diagnosis(ledger.data(), reader, builder.dialects, builder.gaps, history, queues, thresholds);

        noteMissingSignals(found);
        noteUncertainDomains(found);
        history.ifPresent(it -> found.addAll(Lists.concat(it.findings(), it.findingsOnWaits(ledger.window()))));
        this.findings = FindingTable.largestFirst(found);
        this.causes = CauseBreakdown.of(diagnosis, ledger.data(), rates, findings);
    }

    /** Reviews a ledger with no signals, which can identify only work, start-up, parked time and daily load patterns. */
    public static Review of(Ledger ledger, RateCard rates) {
        return builder(ledger, rates).build();
    }

    /** Takes a ledger that is not narrowed by {@code where}. For one team or job, narrow the {@link Explanation}. */
    public static Builder builder(Ledger ledger, RateCard rates) {
        return new Builder(ledger, rates);
    }

    /** All capacity, split into work and causes. */
    public Explanation explanation() {
        return new Explanation(causes);
    }

    /** The stragglers, hangs, checkpoints and communication of each training job. */
    public TrainingHealth training() {
        return new TrainingHealth(this);
    }

    /** What to change, by money saved. Each call replays the history, if there is one. */
    public Advice advice() {
        return new Advice(this);
    }

    /** The platform's seven acceptance checks. */
    public Scorecard scorecard() {
        return new Scorecard(this);
    }

    RankedChanges rankChanges() {
        return new RankedChanges(
                new AdviceInput(ledger, usage, rates, diagnosis, thresholds, history, queues, causes, dialects));
    }

    /** The ledger, with a job label for each holder if {@code job} is among the dimensions. */
    Ledger ledgerFor(List<String> dimensions) {
        if (dimensions.stream().noneMatch(JobLabels.JOB::equalsIgnoreCase)) {
            return ledger;
        }
        Ledger known = withJobs;
        if (known == null) {
            known = JobLabels.addTo(ledger.data(), diagnosis.jobs());
            withJobs = known;
        }
        return known;
    }

    private void noteUncertainDomains(List<Finding> findings) {
        if (!diagnosis.unknownLevels().isEmpty()) {
            findings.add(Finding.of(
                    Finding.Code.NO_SIGNALS,
                    "No node is known to have the label " + Texts.some(diagnosis.unknownLevels())
                            + ", which waiting workloads required, so stranded time may pass for quota.",
                    "Add the Nodes to Kueue's objects, or have kube-state-metrics expose that label."));
        }
        if (!diagnosis.domains().moved().isEmpty()) {
            findings.add(Finding.of(
                    Finding.Code.PARTIAL_HISTORY,
                    "These nodes changed their rack or block, and each is taken to have had its last one throughout: "
                            + Texts.some(diagnosis.domains().moved()) + ".",
                    "For their stranded time, review the time before and after the change apart."));
        }
    }

    private void noteMissingSignals(List<Finding> findings) {
        if (!diagnosis.hasSignals()) {
            findings.add(Finding.of(
                    Finding.Code.NO_SIGNALS,
                    "Only the ledger was read, so most causes cannot be told, and a pod that never left Pending passes for a parked one.",
                    "Give the Prometheus that has the fleet's metrics (Review.Builder.signals)."));
        } else if (diagnosis.lacking().contains(DcgmGauge.GPU_UTIL.names().get(0))
                && diagnosis.lacking().contains(DcgmField.DRAM_ACTIVE.names().get(0))) {
            findings.add(
                    Finding.of(
                            Finding.Code.NO_SIGNALS,
                            "The signals have neither GPU_UTIL nor DRAM_ACTIVE for this window, so most causes cannot be told.",
                            "Check the store's retention, and dcgm-exporter's list of counters. Other exporters have no such pair."));
        }
    }

    @Override
    public String toString() {
        return "Review " + ledger.window() + ": " + usage;
    }

    /** Adds optional inputs to a review. */
    public static final class Builder {
        private final Ledger ledger;
        private final RateCard rates;
        private final Map<Threshold, Double> thresholds = new EnumMap<>(Threshold.class);
        private final Map<Check, CheckLine> attested = new EnumMap<>(Check.class);
        private Optional<SampleSource> signals = Optional.empty();
        private Dialects dialects = Dialects.standard();
        private Gaps gaps = Gaps.DEFAULT;
        private Optional<WorkloadHistory> history = Optional.empty();
        private Optional<QueueSet> queues = Optional.empty();

        private Builder(Ledger ledger, RateCard rates) {
            this.ledger = ledger;
            this.rates = rates;
        }

        /** Sets the source of metrics from DCGM, training jobs, cAdvisor, Kueue and kube-state-metrics. */
        public Builder signals(SampleSource source) {
            this.signals = Optional.of(source);
            return this;
        }

        /** The dialects of the signals. Give it the meter's; the default is {@link Dialects#standard}. */
        public Builder dialects(Dialects known) {
            this.dialects = known;
            return this;
        }

        /** The longest time between two scrapes of a signal that is no gap. Give it the meter's; the default is 5 minutes. */
        public Builder maxGap(Duration maxGap) {
            this.gaps = gaps.withMaxGap(maxGap);
            return this;
        }

        /** The workloads as they were submitted. Their recorded waits give the queueing cost, the time to first GPU and the stranded time. */
        public Builder history(WorkloadHistory workloads) {
            this.history = Optional.of(workloads);
            return this;
        }

        /** The current queues, whose topology and nodes give the racks. If there is also a history, quota changes are tested by replaying it. */
        public Builder queues(QueueSet present) {
            this.queues = Optional.of(present);
            return this;
        }

        /** Changes one threshold, to a value above 0. */
        public Builder threshold(Threshold threshold, double value) {
            thresholds.put(
                    threshold,
                    Require.within(
                            Choices.nameOf(threshold),
                            value,
                            threshold == Threshold.SLOW_RANK ? 1 : 0.001,
                            threshold.most()));
            return this;
        }

        /** Records a person's attestation of a check. It counts only if the data cannot measure that check. */
        public Builder attest(Check check, boolean isPassed, String evidence) {
            attested.put(check, CheckLine.of(check, isPassed, "Attested: " + Require.text("The evidence", evidence)));
            return this;
        }

        /**
         * Reads the signals.
         *
         * @throws BadInputException if a card has no rate, or the ledger is narrowed by {@code where}
         * @throws SourceException if the signals cannot be read in full
         */
        public Review build() {
            try (SampleReader reader = signals.map(SampleSource::open).orElse(null)) {
                return new Review(this, Optional.ofNullable(reader));
            }
        }
    }

    /** Returns the JSON of its {@code explanation}, {@code training}, {@code advice} and {@code scorecard}, as fields of one object. */
    @Override
    public String toJson() {
        return Json.print(new TreeMap<>(Map.of(
                "explanation",
                explanation().toMap(),
                "training",
                training().toMap(),
                "advice",
                advice().toMap(),
                "scorecard",
                scorecard().toMap())));
    }
}
