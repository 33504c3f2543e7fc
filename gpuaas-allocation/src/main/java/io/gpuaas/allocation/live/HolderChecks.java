package io.gpuaas.allocation.live;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.metrics.measure.MeasureSettings;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.text.Texts;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks that the cards, their holders and the holders' teams are known, as a bill needs all three. */
record HolderChecks(List<DoctorInput> inputs, MeasureSettings settings, List<Finding> findings) {
    private static final String VALUES = " the Helm values have the settings (ExporterValues).";

    /** As in the meter: a lower activity may be the last reading of a pod that has just left. */
    private static final double MIN_BUSY_ACTIVITY = 0.05;

    private static final Set<Finding.Code> FROM_THE_METER = Set.of(
            Finding.Code.OVERSOLD,
            Finding.Code.MIG_GEOMETRY_ASSUMED,
            Finding.Code.IMPOSSIBLE_VALUE,
            Finding.Code.CARD_FAULT);

    void run() {
        DoctorInput now = inputs.get(0);
        now.snapshot.findings().stream()
                .filter(it -> FROM_THE_METER.contains(it.code()))
                .forEach(findings::add);
        SortedMap<String, Card> unowned = unowned();
        if (inputs.stream().allMatch(input -> input.holders.isEmpty())) {
            findings.add(mappingOff(!unowned.isEmpty()));
        }
        if (!unowned.isEmpty()) {
            findings.add(
                    Finding.of(
                            Finding.Code.UNOWNED_ACTIVITY,
                            now.describe(unowned)
                                    + " work with no owner that the exporter names, so only a pod's or job's own record can bill them.",
                            !now.exporters.contains(DoctorInput.DCGM)
                                    ? "Look for processes outside the scheduler. If the exporter knows no pods, bill with kube-state-metrics or sacct."
                                    : "Add any renamed resource, such as " + NvidiaNames.SHARED_GPU
                                            + ", to the exporter's --nvidia-resource-names; turn"
                                            + " on --kubernetes-enable-dra for DRA; and look for processes outside Kubernetes. It cannot see HAMi's pods."));
        }
        // A reservation pod is billed to nobody, so it needs no team.
        checkTeams(now.snapshot.holders().stream()
                .filter(holder -> !SchedulerDetection.isAnyReservation(holder.name()))
                .toList());
    }

    static SortedSet<String> names(Stream<Holder> holders) {
        return holders.map(Holder::name).collect(Collectors.toCollection(TreeSet::new));
    }

    private SortedMap<String, Card> unowned() {
        // A MIG card's own series has no holder, and shows the work of its instances.
        Set<String> partitioned =
                DeviceGauges.partitionedCards(inputs.stream().flatMap(input -> input.cardSamples.stream()));
        return DoctorInput.cardsWhere(
                inputs,
                device -> device.samples().stream()
                                .noneMatch(sample -> sample.series().isHeld())
                        && !(device.series().instance().isEmpty()
                                && partitioned.contains(device.series().uuid()))
                        && device.highestActivity() >= MIN_BUSY_ACTIVITY);
    }

    private Finding mappingOff(boolean isBusy) {
        KubeSnapshot kube = inputs.get(0).kube;
        boolean hasPods = !kube.requested.isEmpty() || !kube.onVgpus.isEmpty();
        String evidence = hasPods
                ? "although Running pods ask for "
                        + (kube.requested.isEmpty() ? "vGPUs" : KubeSnapshot.describe(kube.requested))
                : isBusy ? "although some are busy" : "which is right only if all are free";
        return Finding.of(
                Finding.Code.POD_MAPPING_OFF,
                "The exporter names no pod or job on any card, " + evidence
                        + (hasPods ? ". A bill would lack most utilization." : ". A bill would charge nobody."),
                (inputs.get(0).exporters.contains(DoctorInput.DCGM)
                                ? "Start it with --kubernetes and the kubelet's pod-resources socket, or for Slurm with --hpc-job-mapping-dir."
                                : "Turn on its pod mapping if it has one. Otherwise bill with kube-state-metrics or sacct.")
                        + (hasPods || isBusy ? "" : " If that is done, examine it again while a job runs."));
    }

    private void checkTeams(List<Holder> holders) {
        SortedSet<String> without =
                names(holders.stream().filter(holder -> holder.team().isEmpty()));
        int all = names(holders.stream()).size();
        String label = settings.teamLabel();
        if (without.isEmpty()) {
            return;
        }
        findings.add(Finding.of(
                Finding.Code.NO_TEAM_LABEL,
                "The label " + label + " is missing from " + without.size() + " of " + Texts.count(all, "holder") + ": "
                        + Texts.some(without)
                        + ". By team, only kube-state-metrics' labels or an ownership map can bill them.",
                adviceForNoTeam(holders)));
    }

    private String adviceForNoTeam(List<Holder> holders) {
        if (holders.stream()
                .allMatch(holder ->
                        holder.team().isPresent() || holder.owner().label("pod").isEmpty())) {
            return "The exporter gives a Slurm job only its id, so bill by " + DcgmDialect.SLURM_JOB
                    + ", or add sacct's report for its account (Sacct.read).";
        }
        if (holders.stream().anyMatch(holder -> holder.team().isPresent())) {
            return "Add that label to their pod templates, or bill by namespace.";
        }
        return (inputs.get(0).kube.hasTeams
                        ? "Some pods have it, so have"
                        : "Label the pods, or name another label (MeasureSettings.Builder.teamLabel). Have")
                + " the exporter attach pod labels:" + VALUES + " Until then, bill by namespace.";
    }
}
