package io.gpuaas.cost.queueing;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.io.TextTable;
import io.gpuaas.allocation.queue.QueueFigures;
import io.gpuaas.allocation.queue.Replay;
import io.gpuaas.allocation.queue.WorkloadHistory;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Line;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares replays of one workload history under different queues, weights or topology requests. Immutable.
 *
 * <pre>{@code
 * WhatIf.of("fixed", Replay.of(history, fixed)).with("shared", Replay.of(history, shared)).withRates(rates).toTable();
 * }</pre>
 */
public final class WhatIf implements JsonResult {
    /** The figures of one queue, or of all queues together. */
    private record Row(QueueFigures figures, Optional<Money> cost, Optional<Money> heldCost) {}

    /** Only the main figures are in the table by queue. */
    private record Figure(String name, String heading, boolean isMain, Function<Row, Object> value) {}

    private static final List<Figure> FIGURES = List.of(
            new Figure("workloads", "Workloads", true, it -> it.figures.workloads()),
            new Figure("neverAdmitted", "Never admitted", true, it -> it.figures.neverAdmitted()),
            new Figure("timedOut", "Timed out", false, it -> it.figures.timedOut()),
            new Figure("meanWaitSeconds", "Wait, mean", true, it -> it.figures.meanWait()),
            new Figure("p95WaitSeconds", "Wait, p95", false, it -> it.figures.p95Wait()),
            new Figure(
                    "medianFirstGpuSeconds",
                    "Time to first GPU, median",
                    false,
                    it -> it.figures.medianTimeToFirstGpu()),
            new Figure("p95FirstGpuSeconds", "Time to first GPU, p95", true, it -> it.figures.p95TimeToFirstGpu()),
            new Figure("preemptions", "Preemptions", true, it -> it.figures.preemptions()),
            new Figure("heldGpuHours", "GPU-hours held", false, it -> it.figures.heldGpuTime()),
            new Figure("lostGpuHours", "GPU-hours lost", true, it -> it.figures.lostGpuTime()),
            new Figure("queuedGpuHours", "GPU-hours queued", false, it -> it.figures.queuedGpuTime()),
            new Figure("queueingCost", "Queueing cost", true, Row::cost),
            new Figure("heldCost", "Cost of GPU time", true, Row::heldCost));

    private record Case(
            String name, Replay replay, Optional<Statement> waits, Optional<Statement> runs, List<Finding> unpriced) {
        static Optional<Money> costOf(Optional<Statement> time, String queue) {
            return time.map(bill -> bill.lines().stream()
                    .filter(it -> it.key().get("queue").equals(Optional.of(queue)))
                    .map(Line::cost)
                    .reduce(Money.zero(bill.currency()), Money::plus));
        }

        Row total() {
            return new Row(replay.total(), waits.map(Statement::billedCost), runs.map(Statement::billedCost));
        }

        Map<String, Row> byQueue() {
            Map<String, Row> rows = new TreeMap<>();
            replay.byQueue()
                    .forEach((queue, figures) ->
                            rows.put(queue, new Row(figures, costOf(waits, queue), costOf(runs, queue))));
            return rows;
        }
    }

    private final List<Case> cases;
    private final Optional<RateCard> rates;

    private WhatIf(List<Case> cases, Optional<RateCard> rates) {
        this.cases = cases;
        this.rates = rates;
    }

    /** Begins a comparison with one replay, whose name heads its column. It has no prices yet. */
    public static WhatIf of(String name, Replay replay) {
        return new WhatIf(List.of(), Optional.empty()).with(name, replay);
    }

    private static List<List<Object>> workOf(WorkloadHistory history) {
        return history.submissions().stream()
                .map(it -> List.<Object>of(it.workload().name(), it.workload().gpus(), it.submitted(), it.length()))
                .toList();
    }

    /** Adds a replay of the same history, whose topology requests may differ. */
    public WhatIf with(String name, Replay replay) {
        boolean isTaken = cases.stream().anyMatch(it -> it.name().equals(name));
        if (isTaken || !(cases.isEmpty() || workOf(history()).equals(workOf(replay.history())))) {
            throw new BadInputException("Replays that are compared need one history, and names of their own");
        }
        return new WhatIf(Lists.concat(cases, List.of(priced(name, replay, rates))), rates);
    }

    /** Prices each run, and each wait as if the workload had held what it asked for. */
    public WhatIf withRates(RateCard card) {
        return new WhatIf(
                cases.stream()
                        .map(it -> priced(it.name(), it.replay(), Optional.of(card)))
                        .toList(),
                Optional.of(card));
    }

    /** A rate card that prices only the models that were waited for still gives the queueing cost. */
    private static Case priced(String name, Replay replay, Optional<RateCard> rates) {
        Optional<Statement> waits = rates.map(card -> Statement.of(replay.waits(), card, "queue"));
        try {
            return new Case(
                    name, replay, waits, rates.map(card -> Statement.of(replay.runs(), card, "queue")), List.of());
        } catch (BadInputException e) {
            return new Case(
                    name,
                    replay,
                    waits,
                    Optional.empty(),
                    List.of(Finding.of(
                            Finding.Code.DEFAULT_RATE,
                            "The cost of GPU time is not known. " + e.getMessage(),
                            "A run is priced by its workload's model, or else by its flavor's model label or name.")));
        }
    }

    /** The cost of waiting in the named replay. Empty if no rates were given. */
    public Optional<Money> queueingCost(String name) {
        return Keys.find(cases, it -> Map.of("name", it.name()), List.of("name"), name)
                .orElseThrow(() -> new BadInputException(
                        "No replay is called " + Texts.excerpt(name) + ". There are: " + Texts.some(cases, Case::name)))
                .waits()
                .map(Statement::billedCost);
    }

    /** The findings of all replays. One that only some replays have is prefixed with the replay's name. */
    public List<Finding> findings() {
        Function<Case, List<Finding>> own = it -> Stream.concat(
                        Lists.concat(it.replay().findings(), it.unpriced()).stream(),
                        Stream.concat(
                                        it.waits().stream(),
                                        it.runs().stream()
                                                .filter(any -> it.waits().stream()
                                                        .allMatch(bill ->
                                                                bill.lines().isEmpty())))
                                .flatMap(bill -> bill.findings().stream())
                                .filter(finding -> finding.code() == Finding.Code.DEFAULT_RATE))
                .toList();
        return cases.stream()
                .flatMap(one -> own.apply(one).stream()
                        .map(it -> cases.stream()
                                        .allMatch(other -> own.apply(other).contains(it))
                                ? it
                                : Finding.of(it.code(), one.name() + ": " + it.message(), it.advice())))
                .distinct()
                .toList();
    }

    private static Rows rows(String... dimensions) {
        return new Rows(List.of(dimensions), FIGURES.stream().map(Figure::name).toArray(String[]::new));
    }

    /** For JSON and CSV, which have durations in seconds. */
    private static Object[] cells(Row row) {
        return FIGURES.stream()
                .map(it -> it.value.apply(row))
                .map(cell -> cell instanceof Optional<?> it && it.orElse(null) instanceof Duration time
                        ? Texts.trimmed(BigDecimal.valueOf(time.toMillis(), 3))
                        : cell instanceof GpuTime held ? held.hours() : cell)
                .toArray();
    }

    private static String shown(Object cell) {
        if (cell instanceof Optional<?> optional) {
            return optional.map(WhatIf::shown).orElse("-");
        }
        if (cell instanceof Duration time) {
            return Texts.duration(time.plusMillis(500).truncatedTo(ChronoUnit.SECONDS));
        }
        if (cell instanceof GpuTime held) {
            return Texts.fixed(held.hours(), 2);
        }
        return Texts.grouped(cell instanceof Money money ? money.amount() : new BigDecimal(cell.toString()));
    }

    /** Returns a column for each replay, and then the main figures by queue. */
    public String toTable() {
        TextTable totals = new TextTable(1);
        BiConsumer<String, Function<Case, String>> add = (heading, cell) -> totals.addRow(
                Stream.concat(Stream.of(heading), cases.stream().map(cell)).toList());
        add.accept("", Case::name);
        totals.addRule();
        add.accept("GPUs of quota", it -> Texts.grouped(it.replay().queues().gpus()));
        add.accept("A, allocated", it -> Texts.percent(it.replay().allocation()));
        Map<Case, Row> rows = cases.stream().collect(Collectors.toMap(it -> it, Case::total));
        FIGURES.forEach(figure ->
                add.accept(figure.heading, it -> shown(figure.value.apply(Objects.requireNonNull(rows.get(it))))));
        add.accept(
                "All has ended at",
                it -> it.replay().end().truncatedTo(ChronoUnit.SECONDS).toString());

        List<Figure> main = FIGURES.stream().filter(Figure::isMain).toList();
        List<String> headings = main.stream().map(Figure::heading).toList();
        TextTable queues = TextTable.headed(2, Lists.concat(List.of("Queue", "Under"), headings));
        cases.stream()
                .flatMap(it -> it.byQueue().entrySet().stream()
                        .map(row -> Stream.concat(
                                        Stream.of(row.getKey(), it.name()),
                                        main.stream().map(figure -> shown(figure.value.apply(row.getValue()))))
                                .toList()))
                .sorted(Comparator.comparing(row -> row.get(0)))
                .forEach(queues::addRow);
        return "Workloads of " + history().window()
                + rates.map(it -> ", in " + it.currency()).orElse("") + "\n\n" + totals + "\n" + queues
                + recordedWait()
                        .map(it -> "\nAs recorded, the mean time to first GPU was " + shown(it) + ".\n")
                        .orElse("");
    }

    private WorkloadHistory history() {
        return cases.get(0).replay().history();
    }

    private Optional<Duration> recordedWait() {
        return history().submissions().stream()
                .flatMap(it -> it.start().map(start -> Duration.between(it.submitted(), start)).stream())
                .mapToLong(Duration::toMillis)
                .average()
                .stream()
                .mapToObj(it -> Duration.ofMillis(Math.round(it)))
                .findFirst();
    }

    /** Returns each replay's figures, by queue and in total, and the findings. Waits are in seconds. */
    @Override
    public String toJson() {
        Window window = history().window();
        ObjectNode tree = Json.object()
                .put("from", window.start().toString())
                .put("to", window.end().toString())
                .put(
                        "currency",
                        rates.map(it -> it.currency().getCurrencyCode()).orElse(null));
        ArrayNode all = tree.putArray("replays");
        for (Case it : cases) {
            Rows rows = rows("queue");
            it.byQueue().forEach((queue, row) -> rows.add(Map.of("queue", queue), cells(row)));
            ObjectNode fields = all.addObject()
                    .put("name", it.name())
                    .put("gpus", it.replay().queues().gpus())
                    .put("allocation", Json.decimal(it.replay().allocation()))
                    .put("end", it.replay().end().toString());
            rows.addTotal("Total", cells(it.total())).putIn(fields, "queues");
        }
        return Json.print(Json.withFindings(tree, findings()));
    }

    /** Returns a row for each replay and queue. */
    public String toCsv() {
        Rows rows = rows("replay", "queue");
        cases.forEach(it -> it.byQueue()
                .forEach((queue, row) -> rows.add(Map.of("replay", it.name(), "queue", queue), cells(row))));
        return rows.csv(rates.map(RateCard::currency), "queueingCost");
    }

    @Override
    public String toString() {
        return toTable();
    }
}
