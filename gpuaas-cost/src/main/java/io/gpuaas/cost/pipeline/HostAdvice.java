package io.gpuaas.cost.pipeline;

import io.gpuaas.allocation.topology.HostFit;
import io.gpuaas.allocation.topology.HostLayout;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** How a pipeline's pods would lie on an empty host: a replica of each GPU stage, and a pod with a replica of every stage. */
record HostAdvice(Pipeline pipeline) {
    static final String UNSPLIT = "every stage in one pod";

    /** By the stage's name, or {@link #UNSPLIT}. A stage with no stated cards, or with part of one, is left out. */
    Map<String, HostFit> fits() {
        Map<String, HostFit> fits = new LinkedHashMap<>();
        pipeline.host().map(HostLayout::whenEmpty).ifPresent(host -> {
            List<Stage> onGpus = pipeline.stages().stream().filter(Stage::isGpu).toList();
            onGpus.forEach(stage -> stage.cards()
                    .filter(it -> it.compareTo(BigDecimal.ONE) >= 0)
                    .ifPresent(it -> fits.put(stage.name(), host.fit(wholeCards(it), 0))));
            List<Stage> onCpus = pipeline.stages().stream()
                    .filter(it -> it.kind() == Stage.Kind.CPU)
                    .toList();
            if (!onCpus.isEmpty()
                    && onCpus.stream().allMatch(it -> it.cores().isPresent())
                    && onGpus.stream().allMatch(it -> it.cards().isPresent())) {
                fits.put(
                        UNSPLIT,
                        host.fit(
                                wholeCards(sum(onGpus, Stage::cards)),
                                sum(onCpus, Stage::cores).doubleValue()));
            }
        });
        return fits;
    }

    private static BigDecimal sum(List<Stage> stages, Function<Stage, Optional<BigDecimal>> amount) {
        return stages.stream().flatMap(it -> amount.apply(it).stream()).reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    private static int wholeCards(BigDecimal cards) {
        return cards.setScale(0, RoundingMode.CEILING).intValue();
    }

    List<Finding> findings() {
        List<Finding> findings = new ArrayList<>();
        fits().forEach((name, fit) -> adviceOn(name, fit)
                .ifPresent(advice -> findings.add(
                        Finding.of(Finding.Code.HOST_LAYOUT, "For " + Texts.excerpt(name) + ": " + fit, advice))));
        return findings;
    }

    private static Optional<String> adviceOn(String name, HostFit fit) {
        if (!fit.fitsHost().orElse(true)) {
            return Optional.of("Use larger hosts, or spread it over several pods.");
        }
        boolean isSplit =
                !fit.fitsOneNumaNode().orElse(true) || !fit.isAdmitted().orElse(true);
        if (name.equals(UNSPLIT)) {
            return isSplit
                    ? Optional.of("Run the CPU stages in a pool of their own, or give each pod fewer cores.")
                    : fit.policy()
                            .filter(HostLayout.Policy.NONE::equals)
                            .map(it ->
                                    "Set the kubelet's topologyManagerPolicy, so that the CPUs are beside the cards.");
        }
        if (!fit.isAdmitted().orElse(true)) {
            return Optional.of("Give each replica fewer cards, or use hosts with another topologyManagerPolicy.");
        }
        return fit.sharesNvLink()
                .filter(it -> !it)
                .map(
                        it ->
                                "Its cards talk over PCIe. Give each replica fewer cards, or use hosts on which NVLink joins that many.");
    }
}
