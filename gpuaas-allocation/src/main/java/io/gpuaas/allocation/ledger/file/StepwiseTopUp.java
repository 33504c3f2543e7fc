package io.gpuaas.allocation.ledger.file;

import io.gpuaas.allocation.ledger.file.FinishedDays.FinishedDay;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.ledger.table.NoDataException;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;

/** Meters a window into a store a few days at a time, and skips the days that an earlier run finished. */
public final class StepwiseTopUp {
    /** The meter reads a day beyond both ends of each step, so shorter steps would mostly reread samples. */
    private static final long STEP_MILLIS = 4 * Span.DAY;

    private final Window window;
    private final Span whole;
    private final Store store;
    private final FinishedDays finishedDays;
    private final Function<Window, LedgerData> meter;
    private final Set<String> changed = new TreeSet<>();

    /** The periods that the source has returned in this run. */
    private final List<MeteredPeriod> seen = new ArrayList<>();

    public StepwiseTopUp(Window window, Store store, String source, Function<Window, LedgerData> meter) {
        this.window = window;
        this.whole = Span.of(window);
        this.store = store;
        this.finishedDays = new FinishedDays(source);
        this.meter = meter;
    }

    /** Returns the names of the files that changed. */
    public List<String> run() {
        List<FinishedDay> saved;
        boolean isKnown;
        try (Store.Reader reader = store.reader(Store.Kind.LEDGERS)) {
            saved = finishedDays.within(reader, whole).stream()
                    .filter(it -> wanted(it).without(List.of(it.span())).isEmpty())
                    .map(it -> new FinishedDay(wanted(it), it.names()))
                    .toList();
            isKnown = finishedDays.exist(reader);
        }
        // A new source may be a typing mistake, so it gets its marker only once it returns data.
        if (isKnown) {
            markUnfinished();
        }
        fill(whole.without(sourceStillAgrees(saved) ? spansOf(saved) : List.of()));
        change(writer -> {
            AbsentClusters.blanks(whole, seen, finishedDays.all(writer), writer.names())
                    .ifPresent(blanks -> add(blanks, writer));
            UnfinishedMarker.clear(store, writer, finishedDays.source, whole);
        });
        return List.copyOf(changed);
    }

    /** The store is locked only for this, and never while the source is read. */
    private void change(Consumer<Store.Writer> work) {
        try (Store.Writer writer = store.writer(Store.Kind.LEDGERS)) {
            work.accept(writer);
            writer.commit();
        }
    }

    private void add(LedgerData ledger, Store.Writer writer) {
        changed.addAll(TopUp.write(ledger, store, writer, finishedDays.source));
    }

    private void fill(List<Span> remaining) {
        List<Span> empty = new ArrayList<>();
        boolean isMarked = false;
        for (Span step : steps(remaining)) {
            Optional<LedgerData> ledger = readUnlessEmpty(step);
            if (ledger.isEmpty()) {
                empty.add(step);
                continue;
            }
            if (!isMarked) {
                markUnfinished();
                isMarked = true;
            }
            write(ledger.get());
        }
        // Meter an empty span again with its neighbours, so that the meter's settings decide whether the gap is
        // allowed.
        for (Span span : Span.joined(empty, 0)) {
            write(read(span.widened(STEP_MILLIS, STEP_MILLIS).within(whole)).during(span));
        }
    }

    private static List<Span> spansOf(List<FinishedDay> finishedDays) {
        return finishedDays.stream().map(FinishedDay::span).toList();
    }

    /**
     * The same name may come to mean another source, as with a forwarded port. So the last finished day of each set of
     * clusters is metered again, and days are skipped only if the result equals what was saved.
     */
    private boolean sourceStillAgrees(List<FinishedDay> saved) {
        Map<List<String>, FinishedDay> lastByClusters = new LinkedHashMap<>();
        saved.forEach(finishedDay -> lastByClusters.put(clustersOf(finishedDay), finishedDay));
        for (FinishedDay last : lastByClusters.values()) {
            Optional<LedgerData> again = readUnlessEmpty(last.span());
            // A store may be empty only for a moment, so the finished days are kept for a later run.
            if (again.isEmpty()) {
                return false;
            }
            change(writer -> add(again.get(), writer));
            if (!changed.isEmpty() || !finalDaysOf(again.get()).contains(last)) {
                change(finishedDays::clear);
                return false;
            }
        }
        return true;
    }

    private Span wanted(FinishedDay finishedDay) {
        return Span.ofDay(finishedDay.span().firstDay()).within(whole);
    }

    private static List<String> clustersOf(FinishedDay finishedDay) {
        return finishedDay.names().stream()
                .map(name -> name.substring(name.indexOf('.')))
                .toList();
    }

    /** Steps end on fixed dates, so that a resumed run takes the same steps as an uninterrupted one. */
    private static List<Span> steps(List<Span> spans) {
        List<Span> steps = new ArrayList<>();
        for (Span span : spans) {
            for (long start = Math.floorDiv(span.start(), STEP_MILLIS) * STEP_MILLIS;
                    start < span.end();
                    start += STEP_MILLIS) {
                steps.add(new Span(start, start + STEP_MILLIS).within(span));
            }
        }
        return steps;
    }

    private Optional<LedgerData> readUnlessEmpty(Span span) {
        try {
            return Optional.of(read(span));
        } catch (SourceException e) {
            if (span.equals(whole) || !(e.getCause() instanceof NoDataException)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private LedgerData read(Span span) {
        Window asked = span.toWindow().withZone(window.zone());
        LedgerData ledger = meter.apply(asked);
        if (!Span.of(ledger.window()).equals(span)) {
            throw new BadInputException("The meter was asked for " + asked + ", and gave " + ledger.window());
        }
        seen.addAll(ledger.periods());
        return ledger;
    }

    private void write(LedgerData ledger) {
        List<FinishedDay> finalDays = finalDaysOf(ledger);
        change(writer -> {
            add(ledger, writer);
            finishedDays.add(writer, finalDays);
            UnfinishedMarker.clear(store, writer, finishedDays.source, Span.of(ledger.window()));
        });
    }

    private void markUnfinished() {
        change(writer ->
                UnfinishedMarker.mark(writer, finishedDays.source, whole.without(spansOf(finishedDays.all(writer)))));
    }

    /** The days that need no more metering. A later run may replace any part that is provisional, blank or missing. */
    private static List<FinishedDay> finalDaysOf(LedgerData ledger) {
        List<FinishedDay> finalDays = new ArrayList<>();
        DaySplitter splitter = new DaySplitter(ledger);
        for (long day : splitter.days()) {
            Span span = Span.ofDay(day).within(Span.of(ledger.window()));
            List<LedgerPart> parts = splitter.take(day);
            if (parts.stream().allMatch(it -> it.span().equals(span) && !it.isProvisional() && !it.isBlank())) {
                finalDays.add(new FinishedDay(
                        span,
                        parts.stream()
                                .map(it -> DayFileName.of(it).toString())
                                .distinct()
                                .sorted()
                                .toList()));
            }
        }
        return finalDays;
    }
}
