package io.gpuaas.cost.review;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.cause.rules.CardFaults;
import io.gpuaas.allocation.cause.rules.CardOccupancy;
import io.gpuaas.allocation.cause.rules.Job;
import io.gpuaas.allocation.cause.rules.Reason;
import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.cost.review.explanation.JobQueries;
import io.gpuaas.metrics.dialect.DcgmField;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** The health of training jobs: those that report their steps, or hold several cards and serve no model. Immutable. */
public final class TrainingHealth implements JsonResult {
    private static final Set<Cause> LOSSES = Set.of(Cause.COMMUNICATION, Cause.CHECKPOINT, Cause.STRAGGLER);

    private final Review review;
    private final List<JobHealth> jobs;

    TrainingHealth(Review review) {
        this.review = review;
        Map<Job, Map<Cause, Money>> costs = review.causes.costsByJob(
                Job::isTraining, it -> LOSSES.contains(it.cause()) || it == Reason.WORK_WHILE_HUNG);
        this.jobs = review.diagnosis.jobs().stream()
                .filter(Job::isTraining)
                .map(job -> healthOf(job, costs.getOrDefault(job, Map.of())))
                .sorted(Comparator.comparing(JobHealth::gpuTime).reversed().thenComparing(JobHealth::job))
                .toList();
    }

    private JobHealth healthOf(Job job, Map<Cause, Money> costs) {
        Function<Cause, Optional<Money>> cost =
                cause -> Optional.of(costs.getOrDefault(cause, Money.zero(review.rates.currency())))
                        .filter(it -> review.diagnosis.hasSignals());

        return ImmutableJobHealth.builder()
                .job(JobQueries.nameOf(job))
                .team(job.label("team"))
                .gpuTime(job.gpuTime())
                .utilization(known(JobQueries.hoursOf(job, Cause.WORK) / job.gpuHours(it -> !it.isUnmeasured())))
                .step(known(job.stepSeconds()).stream()
                        .mapToObj(it -> Duration.ofMillis(Math.round(1000 * it)))
                        .findFirst())
                .communicationShare(known(job.waitRatio()))
                .communicationCost(cost.apply(Cause.COMMUNICATION).filter(it -> !job.isMostlyFromGpuUtil()))
                .talksOverPcie(job.talksOverPcie())
                .checkpoints(windows(job.checkpoints()))
                .checkpointCost(cost.apply(Cause.CHECKPOINT))
                // The only work in these costs is the activity that GPU_UTIL reports during a hang.
                .stragglerCost(cost.apply(Cause.STRAGGLER)
                        .flatMap(it -> cost.apply(Cause.WORK).map(it::plus))
                        .filter(it -> job.reportsTraining()))
                .hangs(windows(job.hangs()))
                .stragglers(job.stragglers().stream().map(it -> trace(job, it)).toList())
                .build();
    }

    /** Rounds to six decimals, the precision of stored activity. Empty if the value is not finite. */
    private static OptionalDouble known(double value) {
        return DoubleStream.of(value)
                .filter(Double::isFinite)
                .map(it -> Math.rint(it * 1e6) / 1e6)
                .findFirst();
    }

    private List<Window> windows(List<Span> spans) {
        return Span.of(review.ledger.window()).within(spans).stream()
                .map(Span::toWindow)
                .toList();
    }

    private Straggler trace(Job job, Job.Straggling slow) {
        CardFaults gauges = review.diagnosis.faults();
        List<CardFaults.Fault> faults = gauges.of(job, slow);
        return ImmutableStraggler.builder()
                .rank(slow.rank())
                .pod(Optional.of(slow.pod()).filter(it -> !it.isEmpty()))
                .window(slow.span().toWindow())
                .slowdown(known(slow.slowdown()).orElseThrow())
                .cards((faults.isEmpty()
                                ? slow.cards().stream()
                                        .map(CardOccupancy::cardShare)
                                        .map(CardShare::card)
                                : faults.stream().map(CardFaults.Fault::card))
                        .distinct()
                        .toList())
                .cause(causeOf(faults, gauges.wereRead()))
                .build();
    }

    private static String causeOf(List<CardFaults.Fault> faults, boolean wereGaugesRead) {
        if (!faults.isEmpty()) {
            return faults.stream().map(CardFaults.Fault::words).distinct().collect(Collectors.joining("; "));
        }
        return wereGaugesRead
                ? "no low clock, PCIe replay or XID, so look at its data and its node's CPU and network"
                : "not known; " + DcgmField.SM_CLOCK.names().get(0) + ", "
                        + DcgmField.PCIE_REPLAYS.names().get(0) + " and "
                        + DcgmField.XID.names().get(0) + " would tell";
    }

    /** The jobs, largest first. */
    public List<JobHealth> jobs() {
        return jobs;
    }

    /** Finds a job by name, with or without its namespace. */
    public JobHealth job(String name) {
        List<JobHealth> named = jobs.stream()
                .filter(it -> it.job().equals(name) || it.job().endsWith("/" + name))
                .toList();
        if (named.size() != 1) {
            throw new BadInputException("No one training job is called " + Texts.excerpt(name)
                    + ". Give its namespace too, or see jobs().");
        }
        return named.get(0);
    }

    /** The findings on the ledger and the signals. */
    public List<Finding> findings() {
        return review.findings;
    }

    private Rows rows() {
        Rows rows = new Rows(
                List.of("job", "team"),
                "gpuHours",
                "utilization",
                "stepSeconds",
                "communicationShare",
                "communicationCost",
                "checkpoints",
                "checkpointCost",
                "stragglers",
                "hangs",
                "stragglerCost");
        for (JobHealth job : jobs) {
            Map<String, String> key = new HashMap<>(Map.of("job", job.job()));
            job.team().ifPresent(team -> key.put("team", team));
            rows.add(
                    key,
                    job.gpuTime().hours(),
                    job.utilization(),
                    job.step().map(it -> Texts.trimmed(BigDecimal.valueOf(it.toMillis(), 3))),
                    job.communicationShare(),
                    job.communicationCost(),
                    job.checkpointCost().map(it -> job.checkpoints().size()),
                    job.checkpointCost(),
                    job.stragglerCost().map(it -> job.stragglers().size()),
                    job.stragglerCost().map(it -> job.hangs().size()),
                    job.stragglerCost());
        }
        return rows;
    }

    private static List<String> notesOn(JobHealth job) {
        return Stream.of(
                        job.stragglers().stream().map(Straggler::toString),
                        job.hangs().stream().map(it -> "no rank made a step, " + it),
                        Stream.of("its ranks talk over PCIe while NVLink is quiet; check the topology")
                                .filter(it -> job.talksOverPcie()))
                .flatMap(it -> it)
                .toList();
    }

    /** Returns a row for each job, followed by each straggler and hang, and the findings. */
    public String toTable() {
        String notes = jobs.stream()
                .flatMap(job -> notesOn(job).stream().map(note -> SafeText.printable(job.job()) + ": " + note + "\n"))
                .collect(Collectors.joining());
        return Texts.count(jobs.size(), "training job") + " in " + review.ledger.window() + ", in "
                + review.rates.currency() + "\n"
                + (jobs.isEmpty() ? "" : "\n" + rows().table())
                + (notes.isEmpty() ? "" : "\n" + notes) + FindingTable.format(findings());
    }

    /** Returns the jobs, stragglers, hangs and findings as JSON. */
    @Override
    public String toJson() {
        ObjectNode tree = rows().putIn(Json.of(review.ledger.window(), review.rates.currency()), "jobs");
        ArrayNode stragglers = tree.putArray("stragglers");
        ArrayNode hangs = tree.putArray("hangs");
        for (int i = 0; i < jobs.size(); i++) {
            JobHealth job = jobs.get(i);
            ((ObjectNode) tree.path("jobs").get(i)).put("talksOverPcie", job.talksOverPcie());
            job.hangs().forEach(hang -> event(hangs, job, hang));
            for (Straggler it : job.stragglers()) {
                ArrayNode cards = event(stragglers, job, it.window())
                        .put("rank", it.rank())
                        .put("pod", it.pod().orElse(null))
                        .put("slowdown", Sums.plain(it.slowdown()))
                        .put("cause", it.cause())
                        .putArray("cards");
                it.cards()
                        .forEach(card -> cards.addObject()
                                .put("card", card.id().orElse(null))
                                .put("node", card.node().orElse(null)));
            }
        }
        return Json.print(Json.withFindings(tree, findings()));
    }

    private static ObjectNode event(ArrayNode all, JobHealth job, Window time) {
        return all.addObject()
                .put("job", job.job())
                .put("from", time.start().toString())
                .put("to", time.end().toString());
    }

    /** Returns a row for each job. */
    public String toCsv() {
        return rows().csv(review.rates.currency());
    }

    @Override
    public String toString() {
        return toTable();
    }
}
