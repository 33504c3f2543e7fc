package io.gpuaas.allocation.meter.slurm;

import io.gpuaas.allocation.io.Row;
import io.gpuaas.allocation.io.Sheet;
import io.gpuaas.allocation.io.TimeColumns;
import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.allocation.meter.lifecycle.GpuDemand;
import io.gpuaas.allocation.meter.lifecycle.Lifecycles;
import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.allocation.meter.lifecycle.SiteResources;
import io.gpuaas.allocation.meter.lifecycle.SlurmJob;
import io.gpuaas.allocation.meter.lifecycle.ValueHistory;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.JobDetails;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the rows of a report into the jobs that held GPUs in a window. */
public final class SacctReader {
    public static final Sheet.Form FORM = Sheet.Form.withColumns(
            false,
            "Run SLURM_TIME_FORMAT=%s sacct --allusers --parsable2 --duplicates --format=Cluster,JobID,JobIDRaw,Account,User,Partition,QOS,State,"
                    + "Submit,Start,End,ElapsedRaw,Suspended,Timelimit,AllocTRES,NodeList",
            "start",
            "end",
            "alloctres");

    private static final List<String> LABELS =
            List.of("account", "user", "group", "partition", "qos", "wckey", "jobname", "comment", "reservation");

    private static final String ZONE_ADVICE =
            "Give the zone in which sacct ran (Sacct.withZone), or run it with SLURM_TIME_FORMAT=%s.";
    private static final Pattern CANCELLER = Pattern.compile("(?i) by \\d+$");
    private static final ValueHistory<Labels> NO_LABELS = ValueHistory.of(Labels.of());

    /** A requeued or resized job runs again under the same id. */
    private record Run(String cluster, String id, long start) {}

    private record Entry(SlurmJob job, JobTimes times) {}

    private final Sheet sheet;
    private final Span window;
    private final ZoneId zone;
    private final SiteResources site;
    private final Requeues requeues = new Requeues();
    private final TimeColumns times;
    private final Map<Run, Entry> runs = new LinkedHashMap<>();
    private final Map<List<String>, GpuDemand> demands = new HashMap<>();
    private final Set<String> clusters = new TreeSet<>();
    private final Map<Labels, Lifetime.OwnerLabels> owners = new HashMap<>();
    private final Map<String, List<String>> nodeLists = new HashMap<>();
    private long newest = Long.MIN_VALUE;
    private long reportedAt = Long.MIN_VALUE;
    private @Nullable Span all;

    private SacctReader(Sheet sheet, Window window, ZoneId zone, SiteResources site) {
        this.site = site;
        this.sheet = sheet;
        this.window = Span.of(window);
        this.zone = zone;
        this.times = new TimeColumns(sheet, "start", "end");
    }

    public static Lifecycles read(Sheet sheet, Window window, ReportZone.Reading zone, SiteResources site) {
        if (!sheet.columns().contains("jobid") && !sheet.columns().contains("jobidraw")) {
            throw new BadInputException(sheet.name() + ": no header names jobid. " + FORM.advice());
        }
        SacctReader reader = new SacctReader(sheet, window, zone.zone(), site);
        SacctRows.forEach(sheet, reader::add);
        reader.requeues.requireAllRuns(sheet.name(), reader.window);
        reader.requireNoJobOverlapsItself();
        List<SlurmJob> jobs = reader.runs.values().stream().map(Entry::job).toList();
        List<DatedFinding> notes = reader.notes(zone.isAssumed());
        return new Lifecycles(List.of(), jobs, List.of(), reader.clusters, Map.of(), notes, Lifecycles.Kind.JOBS);
    }

    private void add(Row row) {

        String id = row.get(sheet.columns().contains("jobid") ? "jobid" : "jobidraw", text -> text);
        clusters.add(row.get("cluster"));
        // A step repeats its job's GPUs.
        if (id.contains(".")) {
            return;
        }
        requeues.add(row, times, zone);
        if (row.get("alloctres").isEmpty()) {
            return;
        }
        boolean needsNodes = !site.entries().isEmpty()
                && row.get("alloctres").toLowerCase(Locale.ROOT).contains("gres/");
        GpuDemand demand = demands.computeIfAbsent(
                List.of(row.get("alloctres"), needsNodes ? row.get("nodelist") : ""),
                key -> row.get("alloctres", text -> Tres.demandOf(text, site, needsNodes ? nodesOf(row) : List.of())));
        JobTimes.of(row, times, zone).ifPresent(ran -> {
            newest = Math.max(newest, ran.span().end());
            // A job that died with its node may have no end and no elapsed time, so it does not date the report.
            reportedAt = ran.isRunning() && !ran.span().isEmpty()
                    ? Math.max(reportedAt, ran.span().end())
                    : reportedAt;
            if (!demand.isEmpty()) {

                all = all == null ? ran.span() : all.hull(ran.span());
                if (ran.span().widened(0, Span.DAY).overlaps(window)) {
                    add(row, id, demand, ran);
                }
            }
        });
    }

    /** Overlapping reports list a job twice, and the later row is more complete. */
    private void add(Row row, String id, GpuDemand demand, JobTimes ran) {
        String rawId = row.get("jobidraw").isEmpty() ? id : row.get("jobidraw");
        Map<String, String> labels = new TreeMap<>();
        LABELS.forEach(name -> labels.put(name, row.get(name)));
        labels.put("queue", row.get("partition"));
        labels.put("state", CANCELLER.matcher(row.get("state")).replaceFirst("").toUpperCase(Locale.ROOT));
        labels.putAll(JobDetails.ofSlurmJob(row.get("qos"), labels.getOrDefault("state", ""))
                .asMap());
        labels.putAll(Tres.requestsOf(row.get("alloctres")).asMap());
        Span held = ran.span();
        // The epilog removes an ended job from the exporter's files, so the record overrules it for a day after that.
        Span overrulesExporter = held.widened(0, ran.isRunning() ? 0 : Span.DAY);
        Lifetime lifetime = new Lifetime(
                Labels.of(DcgmDialect.SLURM_JOB, rawId, Lifetime.JOB_ID, id),
                held,
                ran.isRunaway() ? held.start() : held.end(),
                ran.isRunaway() ? List.of(held) : List.of(),
                List.of(overrulesExporter),
                owners.computeIfAbsent(
                        Labels.of(labels), own -> new Lifetime.OwnerLabels(ValueHistory.of(own), NO_LABELS, true)),
                demand,
                findingsOf(ran),
                Optional.empty());
        runs.merge(
                new Run(row.get("cluster"), rawId, held.start()),
                new Entry(new SlurmJob(row.get("cluster"), nodesOf(row), lifetime), ran),
                BinaryOperator.maxBy(
                        Comparator.comparing((Entry it) -> !it.times().isRunning())
                                .thenComparingLong(it -> it.times().span().end())));
    }

    private List<String> nodesOf(Row row) {
        return nodeLists.computeIfAbsent(
                row.get("nodelist"), text -> text.isEmpty() ? List.of() : row.get("nodelist", NodeList::expand));
    }

    /** The report does not say when a job was suspended, so that time is put at the job's end. */
    private static Map<Finding.Code, Span> findingsOf(JobTimes ran) {
        Span held = ran.span();
        Span suspended = new Span(held.end() - ran.suspended(), held.end()).within(held);
        return ran.isRunaway()
                ? Map.of(Finding.Code.RUNAWAY_JOBS, held)
                : ran.suspended() > 0 ? Map.of(Finding.Code.SUSPENDED_JOBS, suspended) : Map.of();
    }

    private void requireNoJobOverlapsItself() {
        List<Run> sorted = runs.keySet().stream()
                .sorted(Comparator.comparing(Run::id)
                        .thenComparing(Run::cluster)
                        .thenComparingLong(Run::start))
                .toList();
        for (int i = 1; i < sorted.size(); i++) {
            Run before = sorted.get(i - 1);
            Run run = sorted.get(i);
            if (run.id().equals(before.id())
                    && run.cluster().equals(before.cluster())
                    && Objects.requireNonNull(runs.get(before)).times().span().end() > run.start()) {
                throw new BadInputException(sheet.name() + ": the job " + Texts.excerpt(run.id()) + " has two runs at "
                        + Instant.ofEpochMilli(run.start())
                        + ". Do not join reports that --truncate has cut, and list Cluster if they are of several.");
            }
        }
    }

    private List<DatedFinding> notes(boolean isZoneAssumed) {
        List<DatedFinding> notes = new ArrayList<>();
        if (isZoneAssumed) {
            notes.add(DatedFinding.of(
                    window,
                    Finding.Code.WRONG_ZONE,
                    "The report's times have no offset, and were read in " + zone
                            + ". In UTC each job would have the same GPU time in this window, but on other days.",
                    ZONE_ADVICE));
        }
        List<JobTimes> ran = runs.values().stream().map(Entry::times).toList();
        if (ran.stream().noneMatch(it -> it.span().overlaps(window))) {
            notes.add(DatedFinding.nothingHeld(sheet.name(), window, all));
        }
        provisional(spans(ran, JobTimes::isRunning)).ifPresent(notes::add);
        List<Span> offByAnHour = spans(ran, JobTimes::isOffByAnHour);
        if (!offByAnHour.isEmpty()) {
            String message = Texts.count(offByAnHour.size(), "job")
                    + " ended an hour off their elapsed time, which was billed. The report's times may not be in "
                    + (zone.equals(ZoneOffset.UTC) ? "UTC" : zone) + ".";
            Span hull = offByAnHour.stream().reduce(Span::hull).orElseThrow();
            notes.add(DatedFinding.of(hull, Finding.Code.WRONG_ZONE, message, ZONE_ADVICE));
        }
        return notes;
    }

    /** Only a running job shows when a report was made. Otherwise, a last day with no jobs suggests that it was early. */
    private Optional<DatedFinding> provisional(List<Span> running) {
        boolean isDated = reportedAt == newest;
        long since = running.stream().mapToLong(Span::start).min().orElse(isDated ? newest : newest + Span.DAY);
        return Optional.of(new Span(since, window.end()))
                .filter(open -> newest != Long.MIN_VALUE && !open.isEmpty())
                .map(open -> DatedFinding.of(
                        open,
                        Finding.Code.PROVISIONAL,
                        running.isEmpty()
                                ? "The report has nothing after " + Instant.ofEpochMilli(newest)
                                        + ", so it may have been made before the window's end."
                                : "The report was made at " + Instant.ofEpochMilli(reportedAt) + ", while "
                                        + Texts.count(running.size(), "GPU job")
                                        + " of this window still ran. They are billed up to then.",
                        "Run sacct again once the window is over and its jobs have ended."));
    }

    private List<Span> spans(List<JobTimes> ran, Predicate<JobTimes> which) {
        return ran.stream()
                .filter(which)
                .map(JobTimes::span)
                .filter(window::overlaps)
                .toList();
    }
}
