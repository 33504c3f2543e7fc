package io.gpuaas.cost.micrometer;

import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.PayerLine;
import io.gpuaas.cost.invoice.Invoice;
import io.gpuaas.cost.invoice.Invoices;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * Gauges of A, U, E, GPU-hours and cost, for the fleet and by team. They show the statement that was last published, so
 * reading them does no work; the host meters and publishes on a schedule of its own. Thread-safe.
 *
 * <pre>{@code
 * GpuMetrics metrics = GpuMetrics.standard();
 * metrics.bindTo(registry);
 * metrics.publish(Statement.of(ledger, rates, "team"));
 * }</pre>
 */
public final class GpuMetrics implements MeterBinder, AutoCloseable {
    private static final int DEFAULT_TEAMS = 50;

    private final int maxTeams;
    private final IdentityHashMap<MeterRegistry, Map<GaugeValues.Id, Gauge>> gauges = new IdentityHashMap<>();
    private volatile Map<GaugeValues.Id, Double> values = Map.of();

    private GpuMetrics(int maxTeams) {
        this.maxTeams = maxTeams;
    }

    /** Reports the 50 costliest teams by name. */
    public static GpuMetrics standard() {
        return of(DEFAULT_TEAMS);
    }

    /** Names this many teams. The rest are summed as {@code (other)}, and holders with no team as {@code (none)}. */
    public static GpuMetrics of(int maxTeams) {
        if (maxTeams < 0) {
            throw new BadInputException("The number of teams cannot be " + maxTeams);
        }
        return new GpuMetrics(maxTeams);
    }

    /** The gauges appear with the first statement. Bind only one instance to a registry, since the names would clash. */
    @Override
    public synchronized void bindTo(MeterRegistry registry) {
        update(registry, gauges.computeIfAbsent(registry, key -> new HashMap<>()));
    }

    /** Shows a statement that is grouped by one dimension, which becomes the tag {@code team}. Teams not in it are removed. */
    public synchronized void publish(Statement statement) {
        show(GaugeValues.of(statement, Map.of(), maxTeams));
    }

    /** Shows the chargeback's statement, and what each payer owes under the policy as {@code gpuaas.team.charged}. */
    public synchronized void publish(Chargeback chargeback) {
        show(GaugeValues.of(
                chargeback.statement(),
                chargeback.lines().stream()
                        .collect(Collectors.toMap(
                                it -> Objects.requireNonNullElse(
                                        it.key().values().get(0), ""),
                                PayerLine::cost,
                                Money::plus)),
                maxTeams));
    }

    /** Shows the invoices' statement, and each invoice's total as {@code gpuaas.team.charged}. */
    public synchronized void publish(Invoices invoices) {
        show(GaugeValues.of(
                invoices.chargeback().statement(),
                invoices.all().stream().collect(Collectors.toMap(invoices::nameOf, Invoice::total, Money::plus)),
                maxTeams));
    }

    /** Removes the gauges, and releases the registries. */
    @Override
    public synchronized void close() {
        show(Map.of());
        gauges.clear();
    }

    private void show(Map<GaugeValues.Id, Double> latest) {
        values = latest;
        gauges.forEach(this::update);
    }

    private void update(MeterRegistry registry, Map<GaugeValues.Id, Gauge> registered) {
        registered.forEach((id, gauge) -> {
            if (!values.containsKey(id)) {
                registry.remove(gauge);
            }
        });
        registered.keySet().retainAll(values.keySet());
        for (GaugeValues.Id id : values.keySet()) {
            registered.computeIfAbsent(
                    id,
                    key -> Gauge.builder(id.name(), () -> values.getOrDefault(id, Double.NaN))
                            .tags(id.tags())
                            .register(registry));
        }
    }

    @Override
    public String toString() {
        return "GpuMetrics: " + Texts.count(values.size(), "gauge");
    }
}
