package io.gpuaas.allocation.meter;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.ledger.table.NoDataException;
import io.gpuaas.allocation.meter.counters.Counters;
import io.gpuaas.allocation.meter.counters.EnergyMeter;
import io.gpuaas.allocation.meter.counters.TokenMeter;
import io.gpuaas.allocation.meter.join.LifecycleJoin;
import io.gpuaas.allocation.meter.kube.KubeStateReader;
import io.gpuaas.allocation.meter.lifecycle.Lifecycles;
import io.gpuaas.allocation.meter.samples.ExporterReader;
import io.gpuaas.allocation.meter.samples.MeterSettings;
import io.gpuaas.metrics.dialect.DcgmField;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.DoubleConsumer;
import java.util.stream.Collectors;

/** One run of the meter: reads any lifecycles, meters the exporters' samples, and joins the two into a ledger. */
final class MeterRun {
    private final SampleReader reader;
    private final Window window;
    private final Span span;
    private final MeterSettings settings;
    private final DoubleConsumer progress;
    private final TokenMeter tokens;
    private final ExporterReader exporter;

    private final FindingCollector findings;
    private final long now;

    MeterRun(SampleReader reader, Window window, MeterSettings settings, DoubleConsumer progress) {
        this.reader = reader;
        this.window = window;
        this.span = Span.of(window);
        this.settings = settings;
        this.progress = progress;
        progress.accept(0);
        this.tokens = new TokenMeter(settings.serving(), settings.site().dialects(), settings.slice());
        this.exporter = new ExporterReader(
                reader,
                window,
                settings,
                Lists.concat(
                        settings.tokens() ? tokens.metrics() : List.of(),
                        settings.energy() ? DcgmField.ENERGY.names() : List.of()));

        this.findings = new FindingCollector(span);
        this.now = reader.now().toEpochMilli();
    }

    /** Records of Kubernetes objects replace kube-state-metrics. Slurm jobs are added to it. */
    Ledger run(Lifecycles records) {
        Lifecycles lifecycles = records.isFromObjects()
                ? records
                : exporter.whileLookingUp(this::readKubeState).withJobsOf(records);
        List<Span> scraped = new ArrayList<>(lifecycles.scraped());
        LifecycleJoin join = new LifecycleJoin(lifecycles, settings.forJoin(lifecycles, span, now));
        findings.ignore(join::resolves);
        LifecycleJoin.Exporters exporters = exporter.read(join, lifecycles.hasHolders(), findings, progress, scraped);
        findings.ignore((code, card) -> false);
        HoldingTable table = join.join(exporters, findings);
        List<DatedFinding> notes = new ArrayList<>(join.notes());
        // An empty ledger is a valid result only if the source was scraping in the window, or just outside it.
        boolean isWatched = !span.within(scraped).isEmpty()
                || lifecycles.scraped().stream()
                        .anyMatch(span.widened(settings.maxSilence(), settings.maxSilence())::overlaps);
        if (!Coverage.reaches(scraped, span) || (table.rows() == 0 && !isWatched)) {
            throw nothingFound(lifecycles.notes());
        }
        exporter.check(table, findings).ifPresent(finding -> notes.add(0, new DatedFinding(span, finding)));
        Coverage.check(scraped, span, now, settings).ifPresent(finding -> notes.add(new DatedFinding(span, finding)));
        List<Span> covered = Coverage.of(scraped, table, span, settings);
        LifecycleCounts.write(lifecycles, span, table);
        if (settings.energy()) {
            EnergyMeter.read(exporter.series(), span, table);
        }
        Set<String> clusters = new HashSet<>(lifecycles.clusters());
        if (settings.tokens()) {
            Counters.SourceCoverage coverage =
                    new Counters.SourceCoverage(covered, Coverage.beginnings(scraped, settings));
            notes.addAll(tokens.read(exporter.series(), span, coverage, table));
            table.tokens().forEach(rows -> rows.forEach(span, (key, time, counts) -> clusters.add(key.cluster())));
        }
        List<MeteredPeriod> periods = LedgerData.periodsOf(table, clusters, MeteredPeriod.Kind.CARDS, covered).stream()
                .map(period -> period.withTokens(settings.tokens()))
                .toList();
        return Ledger.of(new LedgerData(table, window, periods, findings, notes));
    }

    private Lifecycles readKubeState() {
        return KubeStateReader.read(
                exporter.series(),
                exporter.gauges(),
                span,
                settings.site(),
                settings.kubeState(),
                settings.jobDetails());
    }

    private SourceException nothingFound(List<DatedFinding> notes) {
        return new SourceException(
                "Found no dcgm-exporter samples for " + window + " in " + reader
                        + (settings.kubeState() ? ", and no GPUs in kube-state-metrics" : "")
                        + ". Check the dates against its retention, that any stores behind it are up, that it scrapes dcgm-exporter or another known exporter, and any label matchers."
                        + notes.stream()
                                .filter(note -> note.finding().code() == Finding.Code.LIFECYCLES_UNUSED)
                                .map(note -> " " + note.finding().message())
                                .collect(Collectors.joining()),
                new NoDataException());
    }
}
