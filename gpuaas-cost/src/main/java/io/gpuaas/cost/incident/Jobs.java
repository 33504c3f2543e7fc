package io.gpuaas.cost.incident;

import io.gpuaas.allocation.ledger.Holding;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.model.party.Owner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says which job a pod or a Slurm job's log is of, and what that job held. */
final class Jobs {
    /** The labels that name a job, the widest first. */
    private static final List<String> LABELS = List.of(
            "jobset_sigs_k8s_io_jobset_name",
            "training_kubeflow_org_job_name",
            "leaderworkerset_sigs_k8s_io_group_key",
            "ray_io_cluster",
            "batch_kubernetes_io_job_name",
            "job_name",
            "hpc_job",
            "job");

    /** An ending that an operator gave. A bare number may as well count unrelated pods. */
    private static final Pattern OF_A_JOB =
            Pattern.compile(".*(-(master|worker|launcher)-\\d{1,6}(-[a-z0-9]{5})?|-\\d{1,6}-[a-z0-9]{5})");

    private static final Pattern REPLICA =
            Pattern.compile("(?:-(?:master|worker|launcher))?-\\d{1,6}(?:-[a-z0-9]{5})?$");

    /** The label is empty where only the names of its pods hold it together. */
    record Job(String namespace, String team, String label, String name) {
        @Override
        public String toString() {
            return namespace.isEmpty() ? name : namespace + "/" + name;
        }
    }

    private final Map<String, List<Holding>> bySource = new HashMap<>();
    private final Map<Job, List<Holding>> byJob = new HashMap<>();

    /** It keeps only the holdings of the jobs that these pods or Slurm jobs are of. */
    Jobs(Ledger ledger, Set<String> sources) {
        if (!sources.isEmpty()) {
            ledger.holdings()
                    .forEach(it -> Stream.of("pod", "job", "hpc_job")
                            .flatMap(name -> it.owner().label(name).stream())
                            .distinct()
                            .filter(sources::contains)
                            .forEach(source -> bySource.computeIfAbsent(source, key -> new ArrayList<>())
                                    .add(it)));
            bySource.values().forEach(all -> all.forEach(it -> byJob.putIfAbsent(of(it.owner()), new ArrayList<>())));
            ledger.holdings()
                    .forEach(
                            it -> Optional.ofNullable(byJob.get(of(it.owner()))).ifPresent(own -> own.add(it)));
        }
    }

    private static Job of(Owner owner) {
        String namespace = owner.label("namespace").orElse("");
        String team = owner.label("team").orElse("");
        return LABELS.stream()
                .flatMap(label -> owner.label(label).map(name -> new Job(namespace, team, label, name)).stream())
                .findFirst()
                .orElseGet(() ->
                        new Job(namespace, team, "", stemOf(owner.label("pod").orElse(""))));
    }

    private static String stemOf(String pod) {
        return REPLICA.matcher(pod).replaceFirst("");
    }

    /** If the ledger has no one job of that name at the time, it is a job that held nothing. */
    Job jobOf(Event event) {
        List<Job> all = bySource.getOrDefault(event.source(), List.of()).stream()
                .filter(it -> !it.window().start().isAfter(event.time())
                        && !it.window().end().plus(Episode.QUIET).isBefore(event.since()))
                .map(it -> of(it.owner()))
                .distinct()
                .toList();
        return all.size() == 1 ? all.get(0) : new Job("", "", "?", stemOf(event.source()));
    }

    List<Holding> holdingsOf(Job job, Episode episode) {
        Set<String> heard = episode.events().stream().map(Event::source).collect(Collectors.toSet());
        return byJob.getOrDefault(job, List.of()).stream()
                .filter(it -> !job.label().isEmpty()
                        || it.owner()
                                .label("pod")
                                .filter(pod -> heard.contains(pod)
                                        || OF_A_JOB.matcher(pod).matches())
                                .isPresent())
                .toList();
    }
}
