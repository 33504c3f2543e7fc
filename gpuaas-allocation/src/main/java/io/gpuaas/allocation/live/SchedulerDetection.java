package io.gpuaas.allocation.live;

import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.dialect.Schedulers;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Detects that a GPU-sharing scheduler runs, even if kube-state-metrics exposes no labels or annotations. */
record SchedulerDetection(Schedulers.Product product) {
    static final List<SchedulerDetection> ALL =
            Schedulers.PRODUCTS.stream().map(SchedulerDetection::new).toList();

    static boolean isAnyReservation(String pod) {
        return ALL.stream().anyMatch(it -> it.isReservation(pod));
    }

    /** Takes {@code namespace/name}. */
    boolean isReservation(String pod) {
        int slash = pod.indexOf('/');
        return slash >= 0
                && product.reservations()
                        .filter(it -> it.includes(pod.substring(0, slash), pod.substring(slash + 1)))
                        .isPresent();
    }

    /** The series of a metric that are about this scheduler's own resources. */
    Stream<Labels> resourcesIn(DoctorInput input, String metric) {
        return input.series(metric).filter(it -> product.resources().contains(it.getOrEmpty("resource")));
    }

    Stream<Selector> selectors() {
        return Stream.concat(
                product.metrics().stream().map(Selector::of),
                product.resources().isEmpty()
                        ? Stream.empty()
                        : Stream.of(Selector.of(
                                KubeMetrics.REQUESTS, LabelMatcher.anyOf("resource", product.resources()))));
    }

    /** Describes the first sign of this scheduler, if there is one. */
    Optional<String> in(DoctorInput now) {
        Stream<String> pods = Stream.concat(
                now.holders.stream(),
                now.samples(List.of(KubeMetrics.POD_INFO, KubeMetrics.REQUESTS))
                        .map(it -> KubeSnapshot.podOf(it.labels())));
        return Stream.of(
                        pods.filter(this::isReservation).map(pod -> "the pod " + Texts.excerpt(pod)),
                        Stream.of(KubeMetrics.REQUESTS, KubeMetrics.ALLOCATABLE)
                                .flatMap(metric -> resourcesIn(now, metric))
                                .map(it -> "the resource " + Texts.excerpt(it.getOrEmpty("resource"))),
                        product.metrics().stream()
                                .filter(it -> now.has(List.of(it)))
                                .map(it -> "the metric " + it))
                .flatMap(signs -> signs.sorted().limit(1))
                .findFirst();
    }
}
