package io.gpuaas.metrics.exporter;

import io.gpuaas.metrics.dialect.KubeMetrics;
import io.gpuaas.metrics.dialect.Wildcards;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Internal;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The accelerators and engines that are read beside dcgm-exporter and vLLM. Each is found by its metrics' names, so those that a site
 * lacks do no harm. Immutable.
 *
 * <pre>{@code
 * Meter meter = Meter.builder().dialects(Dialects.read(Path.of("dialects.yaml"))).build();
 * }</pre>
 */
public final class Dialects {
    private static final int MAX_DIALECTS = 100;
    private static final int MAX_METRICS = 1000;
    private static final Dialects NONE = new Dialects(List.of());

    private static final class BuiltIn {
        static final Dialects ALL = load();

        private static Dialects load() {
            try (InputStream in = Objects.requireNonNull(Dialects.class.getResourceAsStream("dialects.yaml"))) {
                return DialectsFile.parse(new String(in.readAllBytes(), StandardCharsets.UTF_8), none());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private final List<Dialect> all;

    private Dialects(List<Dialect> all) {
        this.all = List.copyOf(all);
    }

    /** Those that come with gpuaas. They are the default everywhere. */
    public static Dialects standard() {
        return BuiltIn.ALL;
    }

    /** Only dcgm-exporter and vLLM are read. */
    public static Dialects none() {
        return NONE;
    }

    /**
     * Returns the standard dialects, changed by a YAML or JSON file of at most 2 MiB.
     *
     * @throws BadInputException with every fault in the file, each with its place
     */
    public static Dialects read(Path file) {
        return DialectsFile.read(file, standard());
    }

    /** Reads the text of a YAML file, as {@link #read} does. */
    public static Dialects parse(String yaml) {
        return DialectsFile.parse(yaml, standard());
    }

    /** Returns these with one more, which replaces any of the same name. No two may claim the same series or resource. */
    public Dialects with(Dialect dialect) {
        List<Dialect> changed = new ArrayList<>(all);
        changed.removeIf(it -> it.name().equals(dialect.name()));
        Set<Object> claims = claimsOf(dialect).collect(Collectors.toSet());
        for (Dialect other : changed) {
            claimsOf(other).filter(claims::contains).findFirst().ifPresent(claim -> {
                throw new BadInputException(claim + " belongs to the dialect " + other.name()
                        + " already. To replace that one, give yours its name.");
            });
        }
        changed.add(dialect);
        Names.require(
                changed.size() <= MAX_DIALECTS
                        && changed.stream()
                                        .mapToInt(it -> it.metrics().size()
                                                * Math.max(1, it.prefixes().size()))
                                        .sum()
                                <= MAX_METRICS,
                "the limit is " + MAX_DIALECTS + " dialects and " + MAX_METRICS + " metrics");
        return new Dialects(changed);
    }

    private static Stream<Object> claimsOf(Dialect dialect) {
        return Stream.concat(
                dialect.metrics().stream().flatMap(it -> dialect.selectorsOf(it).stream()),
                dialect instanceof AcceleratorDialect accelerator ? accelerator.allResources().stream() : Stream.of());
    }

    /** Returns these without one. Its cards or tokens are then in no figure. It refuses an unknown name. */
    public Dialects without(String name) {
        List<Dialect> kept =
                all.stream().filter(it -> !it.name().equalsIgnoreCase(name)).toList();
        Names.require(kept.size() < all.size(), "'" + Texts.excerpt(name) + "' is none of " + this);
        return new Dialects(kept);
    }

    /** Returns those of which a store has metrics or resources in a window. */
    public Dialects foundIn(SampleSource source, Window window) {
        try (SampleReader reader = source.open()) {
            Set<String> offered = reader.labelValues("resource", List.of(Selector.of(KubeMetrics.ALLOCATABLE)), window);
            return new Dialects(all.stream()
                    .filter(it -> offered.stream()
                                    .anyMatch(resource ->
                                            it.equals(ofResource(resource).orElse(null)))
                            || (!it.metrics().isEmpty()
                                    && !reader.labelValues(
                                                    Selector.NAME_LABEL,
                                                    it.metrics().stream()
                                                            .flatMap(metric -> it.selectorsOf(metric).stream())
                                                            .toList(),
                                                    window)
                                            .isEmpty()))
                    .toList());
        }
    }

    /** The accelerators, in the order in which they were added. */
    public List<AcceleratorDialect> accelerators() {
        return ofType(AcceleratorDialect.class);
    }

    /** The engines, frontends and gateways. A process that speaks two dialects is read in the earlier. */
    public List<EngineDialect> engines() {
        return ofType(EngineDialect.class);
    }

    private <T> List<T> ofType(Class<T> type) {
        return all.stream().filter(type::isInstance).map(type::cast).toList();
    }

    /** The names of all the metrics that the accelerators' dialects read. */
    @Internal
    public List<String> metricsOfAccelerators() {
        return accelerators().stream()
                .flatMap(dialect -> Stream.concat(
                        dialect.infoMetric().stream(),
                        dialect.metrics().stream()
                                .flatMap(it -> dialect.selectorsOf(it).stream())
                                .map(Selector::metric)))
                .distinct()
                .toList();
    }

    /** The dialect of a resource, which is spelled as in kube-state-metrics. */
    @Internal
    public Optional<AcceleratorDialect> ofResource(String resource) {
        return accelerators().stream()
                .filter(it -> Wildcards.namesResource(it.allResources(), resource))
                .findFirst();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Dialects that && all.equals(that.all);
    }

    @Override
    public int hashCode() {
        return all.hashCode();
    }

    @Override
    public String toString() {
        return all.stream().map(Dialect::name).toList().toString();
    }

    /** The patterns of the accelerators' resources of which one unit is a card, as Kubernetes spells them. */
    @Internal
    public List<String> cardResources() {
        return accelerators().stream().flatMap(it -> it.resources().stream()).toList();
    }

    /** The make whose activity has this name in reports. Empty for NVIDIA's cards. */
    @Internal
    public Optional<AcceleratorDialect> ofGauge(String gauge) {
        return accelerators().stream()
                .filter(it -> !it.resources().isEmpty()
                        && it.giving(Quantity.ACTIVITY).stream()
                                .anyMatch(metric ->
                                        metric.shownAs().orElse(metric.name()).equals(gauge)))
                .findFirst();
    }
}
