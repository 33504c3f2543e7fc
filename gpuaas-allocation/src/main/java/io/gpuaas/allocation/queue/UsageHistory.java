package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.io.NumberColumn;
import io.gpuaas.allocation.io.Row;
import io.gpuaas.allocation.io.Sheet;
import io.gpuaas.allocation.io.TimeColumns;
import io.gpuaas.allocation.topology.TopologyRequest;
import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.party.Queue;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Reads a usage file with submit times. */
final class UsageHistory {
    private final ZoneId zone;
    private final String queueColumn;
    private final TimeColumns times;
    private final Map<String, NumberColumn> numbers = new HashMap<>();
    private final Map<PodSet, List<PodSet>> shared = new HashMap<>();
    private final List<Submission> submissions = new ArrayList<>();
    private final List<Integer> running = new ArrayList<>();
    private Instant newest = Instant.MIN;
    private int neverRan;

    private UsageHistory(Sheet sheet, ZoneId zone, String queueColumn) {
        this.zone = zone;
        this.queueColumn = queueColumn;
        this.times = new TimeColumns(sheet, "submit", "start", "end");
        List.of("gpus", "pods", "cpus", "memory_gib", "priority")
                .forEach(it -> numbers.put(it, new NumberColumn(sheet, it)));
    }

    static WorkloadHistory read(Path file, ZoneId zone, String queueColumn) {
        String advice =
                "To be replayed, a usage file needs the columns submit, start, end and gpus, and one that names the queue (WorkloadHistory.readUsage).";
        Sheet sheet =
                Sheet.read(file, Sheet.Form.withColumns(true, advice, "submit", "start", "end", "gpus", queueColumn));
        UsageHistory reader = new UsageHistory(sheet, zone, queueColumn);
        sheet.forEachRow(reader::add);
        reader.running.forEach(index -> {
            Submission it = reader.submissions.get(index);
            Instant start = it.start().orElseThrow();
            Duration length = Duration.between(start, reader.newest);
            reader.submissions.set(
                    index, Submission.of(it.workload(), it.submitted(), length).withStart(start));
        });
        return WorkloadHistory.of(reader.submissions, reader.neverRan, reader.running.size());
    }

    private void add(Row row) {
        row.requireAligned();
        if (row.get("start").isEmpty()) {
            neverRan++;
            return;
        }
        Instant start = time(row, "start");
        Instant end = row.get("end").isEmpty() ? start : time(row, "end");
        newest = Collections.max(List.of(newest, end));
        if (row.get("end").isEmpty()) {
            running.add(submissions.size());
        }
        if (end.isBefore(start)) {
            throw new BadInputException("its end, " + row.get("end") + ", is before its start, " + row.get("start"));
        }
        Map<String, BigDecimal> others = new HashMap<>();
        others.put("cpu", optional(row, "cpus"));
        others.put("memory", optional(row, "memory_gib").multiply(BigDecimal.valueOf(1L << 30)));
        others.values().removeIf(it -> it.signum() == 0);
        others.put(NvidiaNames.GPU, number(row, "gpus"));
        BigDecimal count = row.get("pods").isEmpty() ? BigDecimal.ONE : number(row, "pods");
        if (count.signum() <= 0
                || count.compareTo(BigDecimal.valueOf(count.intValue())) != 0
                || (count.intValue() > 1 && number(row, "gpus").remainder(count).signum() != 0)) {
            throw new BadInputException("pods: '" + row.get("pods") + "' is no number of pods that share "
                    + row.get("gpus") + " GPUs equally");
        }
        PodSet pods = PodSet.sharing(count.intValue(), others)
                .topology(
                        row.get("topology").isEmpty()
                                ? Optional.empty()
                                : Optional.of(row.get("topology", TopologyRequest::parse)))
                .build();
        BigDecimal priority = optional(row, "priority");
        if (priority.compareTo(BigDecimal.valueOf(priority.intValue())) != 0) {
            throw new BadInputException("priority: '" + row.get("priority") + "' is no whole number that Kueue takes");
        }
        Workload workload = ImmutableWorkload.builder()
                .name(row.get("name").isEmpty() ? "line " + row.line() : row.get("name"))
                .queue(row.get(queueColumn, Queue::parse))
                .podSets(shared.computeIfAbsent(pods, List::of))
                .priority(priority.intValue())
                .model(Optional.of(row.get("model")).filter(it -> !it.isEmpty()).map(CardModel::of))
                .build();
        submissions.add(Submission.of(workload, time(row, "submit"), Duration.between(start, end))
                .withStart(start));
    }

    private Instant time(Row row, String column) {
        return row.get(column, text -> times.parse(text).in(zone));
    }

    private BigDecimal number(Row row, String column) {
        return Texts.trimmed(row.get(column, Objects.requireNonNull(numbers.get(column))::parse));
    }

    private BigDecimal optional(Row row, String column) {
        return row.get(column).isEmpty() ? BigDecimal.ZERO : number(row, column);
    }
}
