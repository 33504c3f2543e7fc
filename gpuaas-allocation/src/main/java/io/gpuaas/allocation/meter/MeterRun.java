package io.gpuaas.allocation.meter;

import io.gpuaas.allocation.counter.Counters;
import io.gpuaas.allocation.join.Cuts;
import io.gpuaas.allocation.join.Join;
import io.gpuaas.allocation.join.MigShares;
import io.gpuaas.allocation.kubestate.KubeStateReader;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.lifecycle.Lifecycles;
import io.gpuaas.allocation.store.Books;
import io.gpuaas.allocation.store.Contents;
import io.gpuaas.allocation.store.Doubts;
import io.gpuaas.allocation.store.Extent;
import io.gpuaas.allocation.store.Ledgers;
import io.gpuaas.allocation.store.Note;
import io.gpuaas.allocation.store.NothingFound;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.metrics.dcgm.DcgmDialect;
import io.gpuaas.metrics.dcgm.ExporterPods;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** One run of the meter: lifecycles if there are any, then the exporters' samples, then the two as one ledger. */
final class MeterRun {
    private final SampleReader reader;
    private final Window window;
    private final Span span;
    private final Rules rules;
    private final DoubleConsumer progress;
    private final Survey survey;
    private final DcgmDialect dialect;
    private final Doubts doubts;
    private final long now;

    MeterRun(SampleReader reader, Window window, Rules rules, DoubleConsumer progress) {
        this.reader = reader;
        this.window = window;
        this.span = Span.of(window);
        this.rules = rules;
        this.progress = progress;
        progress.accept(0);
        Window surveyed = span.widened(rules.maxSilence() + Join.MARGIN, rules.maxSilence() + Join.MARGIN)
                .toWindow();
        this.survey =
                Survey.of(reader, surveyed, rules.tokens() ? new TokenMeter(rules.serving()).metrics() : List.of());
        this.dialect = new DcgmDialect(new ExporterPods(survey.scrapeTargets(reader, surveyed), rules.exporterPods()));
        this.doubts = new Doubts(span);
        this.now = reader.now().toEpochMilli();
    }

    /** Records that list the nodes stand in for kube-state-metrics; jobs are added to it. */
    Ledger run(Lifecycles records) {
        Lifecycles lifecycles =
                records.areOfObjects() ? records : readKubeState().withJobsOf(records);
        List<Note> notes = new ArrayList<>();
        List<Span> heard = new ArrayList<>(lifecycles.heard());
        Books books;
        if (lifecycles.isEmpty()) {
            books = sample(span, card -> Cuts.NONE, heard);
            notes.addAll(lifecycles.notes());
        } else {
            Join join = new Join(
                    lifecycles, span, rules.maxGap(), rules.maxSilence(), now, new MigShares(rules.migSlices()));
            doubts.ignore(join::settles);
            Books sampled = sample(span.widened(Join.MARGIN, Join.MARGIN), join::cutsOf, heard);
            doubts.ignore((code, card) -> false);
            books = join.book(sampled, dialect.targetLabels(), doubts);
            notes.addAll(join.notes());
        }
        if ((books.rows() == 0 && lifecycles.heard().isEmpty()) || !Coverage.reaches(heard, span)) {
            throw nothingFound(lifecycles.notes());
        }
        ActivityDoubts.note(books, doubts);
        survey.partlyHiddenCards(reader, window).ifPresent(finding -> notes.add(0, new Note(span, finding)));
        Coverage.check(heard, span, now, rules).ifPresent(finding -> notes.add(new Note(span, finding)));
        List<Span> covered = Coverage.of(heard, books, span, rules);
        Set<String> clusters = new HashSet<>(lifecycles.clusters());
        if (rules.tokens()) {
            notes.addAll(new TokenMeter(rules.serving())
                    .read(
                            reader,
                            survey.metrics(),
                            span,
                            new Counters.Heard(covered, Coverage.beginnings(heard, rules)),
                            rules,
                            books));
            books.tokens().forEach(rows -> rows.forEach(span, (key, time, counts) -> clusters.add(key.cluster())));
        }
        List<Extent> extents = Contents.extentsOf(books, clusters, Extent.Kind.CARDS, covered).stream()
                .map(extent -> extent.withTokens(rules.tokens()))
                .toList();
        return Ledgers.of(new Contents(books, window, extents, doubts, notes));
    }

    private Lifecycles readKubeState() {
        KubeStateReader.Limits limits = new KubeStateReader.Limits(
                rules.maxGap(),
                rules.maxSilence(),
                rules.slice().map(Duration::toMillis).orElse(Span.DAY));
        return rules.kubeState()
                ? KubeStateReader.read(
                        reader, survey.metrics(), span, limits, !survey.gauges().isEmpty())
                : Lifecycles.NONE;
    }

    private Books sample(Span metered, Function<Card, Cuts> cuts, List<Span> heard) {
        Books books = new Books();
        if (!survey.gauges().isEmpty()) {
            SliceReader slices = new SliceReader(reader, survey, dialect, rules);
            heard.addAll(new Metering(
                            reader, slices, survey, metered, rules, doubts, () -> new CardBook(books, doubts, cuts))
                    .run(progress));
        }
        return books;
    }

    private SourceException nothingFound(List<Note> notes) {
        return new SourceException(
                "Found no dcgm-exporter samples for " + window + " in " + reader
                        + (rules.kubeState() ? ", and no GPUs in kube-state-metrics" : "")
                        + ". Check the dates against its retention, that it scrapes dcgm-exporter, and any label matchers."
                        + notes.stream()
                                .filter(note -> note.finding().code() == Finding.Code.LIFECYCLES_UNUSED)
                                .map(note -> " " + note.finding().message())
                                .collect(Collectors.joining()),
                new NothingFound());
    }
}
