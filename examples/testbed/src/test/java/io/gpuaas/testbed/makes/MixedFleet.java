package io.gpuaas.testbed.makes;

import io.gpuaas.testbed.Series;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A seeded fleet with one node of each {@link Machine}, scraped each minute, and what it truly did. The truth is summed from the plan, and
 * shares no code with the library.
 */
public final class MixedFleet {
    public static final List<String> TEAMS = List.of("ads", "search", "vision");
    static final long MINUTE = 60_000;

    /** One pod on one device, from one minute up to another. */
    record Run(Machine machine, int device, String team, String pod, int from, int to, int percent) {}

    final List<Run> runs = new ArrayList<>();
    final int minutes;
    private final long start;
    private final Map<Map<String, String>, Series> series = new LinkedHashMap<>();

    /** The first device of the first machines has one pod throughout, which runs an engine. */
    public MixedFleet(long seed, Instant start, int minutes, boolean hasKubeState) {
        this.start = start.toEpochMilli();
        this.minutes = minutes;
        SplittableRandom random = new SplittableRandom(seed);
        for (Machine machine : Machine.values()) {
            for (int device = 0; device < machine.cards * machine.parts; device++) {
                plan(machine, device, random);
            }
        }
        for (int minute = 0; minute <= minutes; minute++) {
            for (Machine machine : Machine.values()) {
                scrape(machine, minute);
                if (hasKubeState) {
                    listNode(machine, minute);
                }
            }
            int now = minute;
            runs.stream()
                    .filter(run -> hasKubeState && run.from() <= now && now <= run.to() + 2)
                    .forEach(run -> listPod(run, now));
            EngineSeries.write(minute, (metric, labels, value) -> add(metric, labels, now, 0, value));
        }
    }

    private void plan(Machine machine, int device, SplittableRandom random) {
        Optional<String> engine = EngineSeries.podOn(machine, device);
        engine.ifPresent(pod -> runs.add(new Run(machine, device, "serving", pod, 0, minutes + 1, 40)));
        for (int from = random.nextInt(1, 20); engine.isEmpty() && from < minutes - 15; ) {
            int to = Math.min(minutes - 5, from + random.nextInt(8, 70));
            runs.add(new Run(
                    machine,
                    device,
                    TEAMS.get(random.nextInt(TEAMS.size())),
                    "job-" + runs.size(),
                    from,
                    to,
                    random.nextInt(15, 86)));
            from = to + random.nextInt(0, 25);
        }
    }

    private void scrape(Machine machine, int minute) {
        for (int index = 0; index < machine.cards * machine.parts; index++) {
            int device = index;
            String id = machine.node() + "-" + index;
            machine.report(
                    runs.stream()
                            .filter(run -> run.machine() == machine
                                    && run.device() == device
                                    && run.from() <= minute
                                    && minute < run.to())
                            .findFirst()
                            .map(run -> new Machine.Device(id, device, run.team(), run.pod(), run.percent()))
                            .orElse(new Machine.Device(id, device, "", "", 0)),
                    (metric, labels, value) -> add(
                            metric,
                            "job=exporter-" + machine.resource + ",instance=10.0.0."
                                    + List.of(Machine.values()).indexOf(machine) + ":9400," + labels,
                            minute,
                            labels.startsWith("job=smi") ? 17_000 : 0,
                            value));
        }
    }

    private void listNode(Machine machine, int minute) {
        String node = "job=ksm,node=" + machine.node();
        add(
                "kube_node_labels",
                node + ",label_node_kubernetes_io_instance_type="
                        + (machine == Machine.NEURON ? machine.model : "metal")
                        + (machine == Machine.GKE_L4 ? ",label_cloud_google_com_gke_accelerator=nvidia-l4" : ""),
                minute,
                0,
                1);
        for (String metric : List.of("kube_node_status_capacity", "kube_node_status_allocatable")) {
            add(metric, node + ",resource=" + machine.resource, minute, 0, machine.cards * machine.parts);
            if (machine == Machine.NEURON) {
                add(metric, node + ",resource=aws_amazon_com_neuroncore", minute, 0, 2 * machine.cards);
                add(metric, node + ",resource=aws_amazon_com_neurondevice", minute, 0, machine.cards);
            }
        }
    }

    private void listPod(Run run, int minute) {
        String pod = "job=ksm,namespace=" + run.team() + ",pod=" + run.pod() + ",uid=" + run.pod();
        add(
                "kube_pod_container_resource_requests",
                pod + ",container=main,node=" + run.machine().node() + ",resource=" + run.machine().resource,
                minute,
                0,
                1);
        add("kube_pod_labels", pod + ",label_team=" + run.team(), minute, 0, 1);
        add("kube_pod_status_scheduled_time", pod, minute, 0, (start + run.from() * MINUTE) / 1000.0);
        add("kube_pod_status_phase", pod + ",phase=Running", minute, 0, minute < run.to() ? 1 : 0);
        add("kube_pod_status_phase", pod + ",phase=Succeeded", minute, 0, minute < run.to() ? 0 : 1);
        if (minute >= run.to()) {
            add("kube_pod_completion_time", pod, minute, 0, (start + run.to() * MINUTE) / 1000.0);
        }
    }

    /** A series that goes on after a pause gets its stale marker first. Of two values for a label, the later counts. */
    private void add(String metric, String pairs, int minute, long offset, double value) {
        Map<String, String> labels = new TreeMap<>(Map.of("__name__", metric));
        for (String pair : pairs.split(",", -1)) {
            labels.put(pair.substring(0, pair.indexOf('=')), pair.substring(pair.indexOf('=') + 1));
        }
        Series own = series.computeIfAbsent(labels, Series::new);
        long time = start + minute * MINUTE + offset;
        long last = own.size() == 0 ? time - MINUTE : own.time(own.size() - 1);
        if (last < time - MINUTE) {
            own.add(last + MINUTE, Series.STALE_MARKER);
        }
        if (last < time) {
            own.add(time, Double.doubleToLongBits(value));
        }
    }

    /** Call it once. */
    public List<Series> series() {
        series.values().forEach(it -> it.add(it.time(it.size() - 1) + MINUTE, Series.STALE_MARKER));
        return List.copyOf(series.values());
    }

    /** Each price is a whole number of cents for a minute of an eighth of a card. */
    static String rateCard() {
        return Stream.of(Machine.values())
                .map(it -> "  - {model: " + it.model + ", perHour: " + BigDecimal.valueOf(it.centsAnHour, 2) + "}\n")
                .distinct()
                .collect(Collectors.joining("", "currency: USD\nrates:\n", ""));
    }

    private int minutesOf(Run run) {
        return Math.min(minutes, run.to()) - run.from();
    }

    Map<String, BigDecimal> costByTeam(Predicate<Machine> which) {
        return runs.stream()
                .filter(run -> which.test(run.machine()))
                .collect(Collectors.toMap(
                        Run::team,
                        run -> BigDecimal.valueOf(
                                (long) minutesOf(run) * run.machine().centsAnHour / run.machine().parts / 60, 2),
                        BigDecimal::add));
    }

    BigDecimal fleetCost() {
        return BigDecimal.valueOf(
                Stream.of(Machine.values())
                        .mapToLong(it -> (long) it.cards * it.centsAnHour * minutes / 60)
                        .sum(),
                2);
    }

    double utilizationOf(Machine machine) {
        List<Run> own = runs.stream().filter(run -> run.machine() == machine).toList();
        return own.stream()
                        .mapToDouble(run -> minutesOf(run) * run.percent() / 100.0)
                        .sum()
                / own.stream().mapToInt(this::minutesOf).sum();
    }

    public static int cards() {
        return Stream.of(Machine.values()).mapToInt(it -> it.cards).sum();
    }

    /** The cards that pods hold in a minute, on the machines that are wanted, by a name that each run gets from its machine and team. */
    public Map<String, Double> cardsAt(int minute, Predicate<Machine> which, BiFunction<Machine, String, String> by) {
        return runs.stream()
                .filter(run -> which.test(run.machine()) && run.from() <= minute && minute < run.to())
                .collect(Collectors.toMap(
                        run -> by.apply(run.machine(), run.team()), run -> 1.0 / run.machine().parts, Double::sum));
    }
}
