package io.gpuaas.allocation.queue;

import io.gpuaas.allocation.io.Row;
import io.gpuaas.allocation.io.Sheet;
import io.gpuaas.allocation.io.TimeColumns;
import io.gpuaas.allocation.meter.lifecycle.DeviceUnit;
import io.gpuaas.allocation.meter.lifecycle.SiteResources;
import io.gpuaas.allocation.meter.slurm.JobTimes;
import io.gpuaas.allocation.meter.slurm.SacctReader;
import io.gpuaas.allocation.meter.slurm.SacctRows;
import io.gpuaas.allocation.meter.slurm.Tres;
import io.gpuaas.metrics.dialect.MigProfiles;
import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.party.Queue;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;

/** Reads the GPU jobs of a sacct report as submissions. Each run of a requeued job is a separate submission. */
final class SacctHistory {
    private static final Pattern NODES = Pattern.compile("(?i)(?:^|,)node=([1-9]\\d{0,5})(?:,|$)");
    private static final Pattern CPU_OR_MEMORY =
            Pattern.compile("(?i)(?:^|,) *(cpu|mem)=(\\d{1,12}(?:\\.\\d{1,6})?)([KMGTP]?) *(?=,|$)");

    private record Run(Submission submission, boolean isRunning) {}

    private final ZoneId zone;
    private final String queueColumn;
    private final TimeColumns times;
    private final Map<List<Object>, Run> runs = new LinkedHashMap<>();
    private final Set<List<Object>> waiting = new HashSet<>();

    private SacctHistory(Sheet sheet, ZoneId zone, String queueColumn) {
        this.zone = zone;
        this.queueColumn = queueColumn;
        this.times = new TimeColumns(sheet, "submit", "start", "end");
    }

    static WorkloadHistory read(Path file, ZoneId zone, String queueColumn) {
        String advice = SacctReader.FORM.advice()
                + ",Eligible, with the field that names the queue (WorkloadHistory.readSacct)";
        Sheet sheet = Sheet.read(
                file,
                Sheet.Form.withColumns(false, advice, "jobid", "submit", "start", "end", "alloctres", queueColumn));
        SacctHistory reader = new SacctHistory(sheet, zone, queueColumn);
        SacctRows.forEach(sheet, reader::add);
        reader.runs.keySet().forEach(run -> reader.waiting.remove(run.subList(0, 2)));
        long running = reader.runs.values().stream().filter(Run::isRunning).count();
        return WorkloadHistory.of(
                reader.runs.values().stream().map(Run::submission).toList(), reader.waiting.size(), (int) running);
    }

    private void add(Row row) {

        String id = row.get("jobid", text -> text);
        if (id.contains(".")) {
            return;
        }
        Optional<JobTimes> ran =
                JobTimes.of(row, times, zone).filter(it -> !row.get("alloctres").isEmpty());
        if (ran.isEmpty()) {
            waiting.add(List.of(row.get("cluster"), id));
            return;
        }
        List<DeviceUnit> devices = row.get(
                        "alloctres",
                        text -> Tres.demandOf(text, new SiteResources(List.of(), Dialects.standard()), List.of()))
                .devices();
        if (!devices.isEmpty()) {
            Instant start = Instant.ofEpochMilli(ran.get().span().start());
            Submission submission = Submission.of(
                    workload(row, id, devices),
                    submitted(row),
                    Duration.between(
                            start, Instant.ofEpochMilli(ran.get().span().end())));
            // Overlapping reports list a job twice. Prefer the finished row, and then the longer one.
            runs.merge(
                    List.of(row.get("cluster"), id, start),
                    new Run(submission.withStart(start), ran.get().isRunning()),
                    BinaryOperator.maxBy(Comparator.comparing((Run it) -> !it.isRunning())
                            .thenComparing(it -> it.submission().length())));
        }
    }

    /** A job that is held, or depends on another, does not wait for quota until it is eligible. */
    private Instant submitted(Row row) {
        return row.get(
                JobTimes.isNoTime(row.get("eligible")) ? "submit" : "eligible",
                text -> times.parse(text).meaningsIn(zone).get(0));
    }

    private Workload workload(Row row, String id, List<DeviceUnit> devices) {
        Map<String, BigDecimal> requests = new TreeMap<>();
        devices.forEach(unit -> requests.merge(
                unit.profile() == null || MigProfiles.lacksMemory(unit.profile())
                        ? NvidiaNames.GPU
                        : unit.profile().resourceName(),
                BigDecimal.ONE,
                BigDecimal::add));
        CPU_OR_MEMORY.matcher(row.get("alloctres")).results().forEach(it -> {
            boolean isCpu = it.group(1).equalsIgnoreCase("cpu");
            int power = isCpu
                    ? 0
                    : it.group(3).isEmpty() ? 2 : "KMGTP".indexOf(it.group(3).toUpperCase(Locale.ROOT)) + 1;
            requests.put(
                    isCpu ? "cpu" : "memory",
                    new BigDecimal(it.group(2))
                            .multiply(BigDecimal.valueOf(1024).pow(power)));
        });
        int nodes = NODES.matcher(row.get("alloctres"))
                .results()
                .findFirst()
                .map(it -> Integer.parseInt(it.group(1)))
                .orElse(1);
        boolean isEven = requests.entrySet().stream()
                .allMatch(it -> !it.getKey().contains("/") || it.getValue().intValue() % nodes == 0);
        Workload workload = Workload.of(
                id,
                row.get(queueColumn, Queue::parse),
                List.of(PodSet.sharing(isEven ? nodes : 1, requests).build()));
        List<Optional<CardModel>> models =
                devices.stream().map(DeviceUnit::model).distinct().toList();
        return models.get(0)
                .filter(it -> models.size() == 1)
                .map(workload::withModel)
                .orElse(workload);
    }
}
