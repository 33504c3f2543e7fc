package io.gpuaas.allocation.archive;

import io.gpuaas.allocation.archive.Receipts.Receipt;
import io.gpuaas.allocation.store.Contents;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** Meters a window into a folder a few days at a time, and skips the days that an earlier run finished. */
public final class StepwiseTopUp {
    /** The meter reads a day past both ends of each step, so shorter ones would mostly read the same again. */
    private static final long STEP = 4 * Span.DAY;

    /** How the meter's error begins when a source has nothing at all for a window. */
    private static final String NOTHING_FOUND = "Found no dcgm-exporter samples";

    private final Window window;
    private final Span whole;
    private final Path folder;
    private final Receipts receipts;
    private final Function<Window, Contents> meter;
    private final Set<Path> changed = new TreeSet<>();

    public StepwiseTopUp(Window window, Path folder, String source, Function<Window, Contents> meter) {
        this.window = window;
        this.whole = Span.of(window);
        this.folder = folder;
        this.receipts = new Receipts(folder, source);
        this.meter = meter;
    }

    /** Returns the files that changed. */
    public List<Path> run() {
        try {
            List<Span> empty = new ArrayList<>();
            for (Span step : steps(whole.without(finished()))) {
                Optional<Contents> ledger = readUnlessEmpty(step);
                if (ledger.isPresent()) {
                    write(ledger.get());
                } else {
                    empty.add(step);
                }
            }
            // Beside days that it has, the meter can say whether its settings allow the lack.
            Span.joined(empty, 0).forEach(it -> read(it.widened(STEP, STEP).within(whole)));
            return List.copyOf(changed);
        } catch (IOException e) {
            throw TopUp.failure(folder, e);
        }
    }

    /**
     * One name may come to mean another source, as a forwarded port does. So the last finished day of each set of
     * clusters is metered again, and nothing is skipped unless it comes out as it was saved.
     */
    private List<Span> finished() throws IOException {
        List<Span> finished = new ArrayList<>();
        Map<List<String>, Receipt> lastByClusters = new LinkedHashMap<>();
        for (Receipt receipt : receipts.within(whole)) {
            Span wanted = Span.ofDay(receipt.span().firstDay()).within(whole);
            if (wanted.without(List.of(receipt.span())).isEmpty()) {
                finished.add(wanted);
                lastByClusters.put(clustersOf(receipt), new Receipt(wanted, receipt.names()));
            }
        }
        for (Receipt last : lastByClusters.values()) {
            Optional<Contents> again = readUnlessEmpty(last.span());
            again.ifPresent(it -> changed.addAll(TopUp.write(it, folder)));
            // A store that is empty for a moment says nothing against the receipts, so they stay for a later run.
            if (again.isEmpty()) {
                return List.of();
            }
            if (!changed.isEmpty() || !finalDaysOf(again.get()).contains(last)) {
                receipts.clear();
                return List.of();
            }
        }
        return finished;
    }

    private static List<String> clustersOf(Receipt receipt) {
        return receipt.names().stream()
                .map(name -> name.substring(name.indexOf('.')))
                .toList();
    }

    /** Steps end on fixed dates, so that a run which goes on takes the same ones as a run which was not stopped. */
    private static List<Span> steps(List<Span> spans) {
        List<Span> steps = new ArrayList<>();
        for (Span span : spans) {
            for (long start = Math.floorDiv(span.start(), STEP) * STEP; start < span.end(); start += STEP) {
                steps.add(new Span(start, start + STEP).within(span));
            }
        }
        return steps;
    }

    private Optional<Contents> readUnlessEmpty(Span span) {
        try {
            return Optional.of(read(span));
        } catch (SourceException e) {
            if (span.equals(whole) || !String.valueOf(e.getMessage()).startsWith(NOTHING_FOUND)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private Contents read(Span span) {
        Window asked = span.toWindow().withZone(window.zone());
        Contents ledger = meter.apply(asked);
        if (!Span.of(ledger.window()).equals(span)) {
            throw new BadInputException("The meter was asked for " + asked + ", and gave " + ledger.window());
        }
        return ledger;
    }

    private void write(Contents ledger) throws IOException {
        changed.addAll(TopUp.write(ledger, folder));
        for (Receipt receipt : finalDaysOf(ledger)) {
            receipts.add(receipt);
        }
    }

    /** A later run may replace what is provisional, blank or missing. */
    private static List<Receipt> finalDaysOf(Contents ledger) {
        List<Receipt> finalDays = new ArrayList<>();
        Days days = new Days(ledger);
        for (long day : days.numbers()) {
            Span span = Span.ofDay(day).within(Span.of(ledger.window()));
            List<Part> parts = days.take(day);
            if (parts.stream().allMatch(it -> it.span().equals(span) && !it.isProvisional() && !it.isBlank())) {
                finalDays.add(new Receipt(
                        span,
                        parts.stream()
                                .map(it -> new FileName(day, it.extent().cluster()).toString())
                                .distinct()
                                .sorted()
                                .toList()));
            }
        }
        return finalDays;
    }
}
