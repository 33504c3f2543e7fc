package io.gpuaas.cost.review.page;

import io.gpuaas.allocation.cause.rules.Diagnosis;
import io.gpuaas.allocation.cause.rules.Job;
import io.gpuaas.cost.review.advice.Recommendation;
import io.gpuaas.cost.review.advice.Recommendation.Kind;
import io.gpuaas.cost.review.explanation.CauseBreakdown;
import io.gpuaas.cost.review.explanation.JobQueries;
import io.gpuaas.cost.review.page.ReportData.TrainingJob;
import io.gpuaas.cost.token.ModelLine;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Selects the jobs in a part of the fleet, and the advice and models that belong to that part alone.
 *
 * @param others the jobs with any time outside this part
 */
public record ReviewScope(List<Job> jobs, List<Job> others) {
    private static final Set<Kind> OF_AN_OWNER = Set.of(Kind.MIG, Kind.TIME_SLICING, Kind.IDLE_TIMEOUT);

    /** By each value of a label, the changes that concern only its own jobs. */
    public static Map<String, List<Recommendation>> changesBy(
            String label, List<Job> jobs, List<Recommendation> advice) {
        Function<Function<Job, Optional<String>>, Map<Optional<String>, Set<Optional<String>>>> valuesBy =
                name -> jobs.stream()
                        .collect(Collectors.groupingBy(
                                name, Collectors.mapping(job -> job.label(label), Collectors.toSet())));
        Map<Optional<String>, Set<Optional<String>>> owners = valuesBy.apply(JobQueries::ownerOf);
        Map<Optional<String>, Set<Optional<String>>> services =
                valuesBy.apply(job -> Optional.of(JobQueries.nameOf(job)));
        Map<String, List<Recommendation>> changes = new TreeMap<>();
        for (Recommendation it : advice) {
            Set<Optional<String>> values = (OF_AN_OWNER.contains(it.kind()) ? owners : services)
                    .getOrDefault(Optional.of(it.subject()), Set.of());
            if (values.size() == 1 && (OF_AN_OWNER.contains(it.kind()) || it.kind() == Kind.REPLICAS)) {
                values.iterator()
                        .next()
                        .ifPresent(value -> changes.computeIfAbsent(value, key -> new ArrayList<>())
                                .add(it));
            }
        }
        return changes;
    }

    public static ReviewScope all(Diagnosis diagnosis) {
        return new ReviewScope(diagnosis.jobs(), List.of());
    }

    public static ReviewScope of(Diagnosis diagnosis, Optional<CauseBreakdown> part) {
        List<Job> all = diagnosis.jobs();
        double[] hours = part.map(CauseBreakdown::hoursByJob).orElseGet(() -> new double[all.size()]);

        return new ReviewScope(
                IntStream.range(0, hours.length)
                        .filter(i -> hours[i] > 0)
                        .mapToObj(all::get)
                        .toList(),
                IntStream.range(0, hours.length)
                        .filter(i -> hours[i] == 0 || hours[i] < JobQueries.hoursOf(all.get(i)) - 1e-6)
                        .mapToObj(all::get)
                        .toList());
    }

    /** The names that only jobs wholly inside this part have. */
    private Set<String> own(Function<Job, Optional<String>> name) {
        Set<String> names =
                jobs.stream().map(name).flatMap(Optional::stream).collect(Collectors.toCollection(HashSet::new));
        others.forEach(job -> name.apply(job).ifPresent(names::remove));
        return names;
    }

    public List<Recommendation> changes(List<Recommendation> advice) {
        Set<String> owners = own(JobQueries::ownerOf);
        Set<String> services = own(job -> Optional.of(JobQueries.nameOf(job)));
        return advice.stream()
                .filter(it -> OF_AN_OWNER.contains(it.kind())
                        ? owners.contains(it.subject())
                        : it.kind() == Kind.REPLICAS && services.contains(it.subject()))
                .toList();
    }

    /** Whether a change that {@link #changes} omits would free time of a job here, or give up cards that may be here. */
    public boolean leavesOut(List<Recommendation> advice, boolean hasFreeCards) {
        Set<Recommendation> shown = Set.copyOf(changes(advice));
        return advice.stream().filter(it -> !shown.contains(it)).anyMatch(it -> switch (it.kind()) {
            case MIG, TIME_SLICING, IDLE_TIMEOUT -> has(JobQueries::ownerOf, it.subject());
            case REPLICAS -> has(job -> Optional.of(JobQueries.nameOf(job)), it.subject());
            case MERGE -> has(Job::model, it.subject());
            case CAPACITY -> hasFreeCards;
            case QUOTA -> false;
        });
    }

    private boolean has(Function<Job, Optional<String>> name, String subject) {
        return jobs.stream().map(name).anyMatch(Optional.of(subject)::equals);
    }

    public List<ModelLine> models(List<ModelLine> all) {
        Set<String> models = own(Job::model);
        return all.stream().filter(it -> models.contains(it.model())).toList();
    }

    /** Matches the team too, since two teams may have jobs of the same name. */
    public List<TrainingJob> training(List<TrainingJob> all) {
        Set<List<Object>> names = jobs.stream()
                .map(job -> List.<Object>of(JobQueries.nameOf(job), job.label("team")))
                .collect(Collectors.toSet());
        return all.stream()
                .filter(it -> names.contains(List.<Object>of(it.job(), it.team())))
                .toList();
    }
}
