package io.gpuaas.cost.energy;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.Holding;
import io.gpuaas.allocation.ledger.Key;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.table.EnergyRows;
import io.gpuaas.allocation.ledger.table.ExactSum;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.output.Keys;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The energy of a ledger that was metered with {@code Meter.Builder.energy}, by any dimensions. It is what the cards drew,
 * without their hosts or cooling.
 */
public final class EnergyReport implements JsonResult {
    private static final double MILLIJOULES_PER_KWH = 3.6e9;

    private final Window window;
    private final List<String> dimensions;
    private final EnergyRows energy;
    private final NavigableMap<Long, Double> factors;
    private final List<EnergyLine> lines = new ArrayList<>();
    private final Sum fleet = new Sum();
    private final List<Finding> findings;

    private final class Sum {
        final ExactSum measured = new ExactSum();
        double kWh;
        double kg;

        void add(String card, Span time, long parts) {
            energy.forEach(card, time, (span, millijoules) -> {
                double own = millijoules / MILLIJOULES_PER_KWH * (double) parts / Share.PARTS_PER_CARD;
                measured.addProduct(parts, span.length());
                kWh += own;
                kg += factors.isEmpty() ? 0 : own * meanFactor(span);
            });
        }

        Optional<BigDecimal> kWh() {
            return known(kWh);
        }

        Optional<BigDecimal> kg() {
            return known(kg).filter(it -> !factors.isEmpty());
        }

        private Optional<BigDecimal> known(double value) {
            return Optional.of(Texts.trimmed(BigDecimal.valueOf(value).setScale(6, RoundingMode.HALF_EVEN)))
                    .filter(it -> measured.value().signum() > 0);
        }
    }

    private EnergyReport(Ledger ledger, NavigableMap<Long, Double> factors, String[] by) {
        this.window = ledger.window();
        this.dimensions = List.of(by);
        this.energy = ledger.energy();
        this.factors = factors;
        if (energy.cards().isEmpty()) {
            throw new BadInputException(
                    "The ledger has no energy for " + window
                            + ". Meter it from a Prometheus that has DCGM's energy counter or power gauge (Meter.Builder.energy).");
        }
        Function<Key, Stream<Holding>> holdings = ledger.holdingsBy(dimensions);
        ledger.by(by).forEach((key, usage) -> {
            Sum sum = new Sum();
            holdings.apply(key)
                    .forEach(it -> it.card()
                            .id()
                            .ifPresent(card -> sum.add(
                                    card,
                                    Span.of(it.window()),
                                    (long) it.share().parts() * it.count())));
            if (!usage.allocated().isZero()) {
                lines.add(ImmutableEnergyLine.builder()
                        .key(key)
                        .gpuTime(usage.allocated())
                        .measured(GpuTime.ofPartMillis(sum.measured.value()))
                        .kWh(sum.kWh())
                        .co2Kg(sum.kg())
                        .build());
            }
        });
        if (!ledger.isNarrowed()) {
            energy.cards().forEach(card -> fleet.add(card, Span.of(window), Share.PARTS_PER_CARD));
        }
        this.findings = Lists.concat(unmeasured(ledger).stream().toList(), ledger.findings());
    }

    private double meanFactor(Span span) {
        double sum = 0;
        for (long from = span.start(), to; from < span.end(); from = to) {
            to = Math.min(span.end(), Objects.requireNonNullElse(factors.higherKey(from), Long.MAX_VALUE));
            sum += factors.floorEntry(from).getValue() * (double) (to - from);
        }
        return sum / (double) span.length();
    }

    private Optional<Finding> unmeasured(Ledger ledger) {
        GpuTime held = Sums.time(lines, it -> it.gpuTime().minus(it.measured()));
        GpuTime all = ledger.usage()
                .capacity()
                .filter(it -> !ledger.isNarrowed())
                .map(it -> it.minus(GpuTime.ofPartMillis(fleet.measured.value())))
                .filter(it -> it.compareTo(held) > 0)
                .orElse(held);
        return Optional.of(all)
                .filter(it -> !it.isZero())
                .map(it -> Finding.of(
                                Finding.Code.NO_POWER,
                                it
                                        + " have no energy reading, or no known card, so the kWh are short by what was drawn then.",
                                "Export DCGM's energy counter, and meter every day with it (Meter.Builder.energy).")
                        .withGpuHours(it.hours()));
    }

    /**
     * Reports kWh only.
     *
     * @throws BadInputException if the ledger has no energy at all
     */
    public static EnergyReport of(Ledger ledger, String... by) {
        return new EnergyReport(ledger, new TreeMap<>(), by);
    }

    /** Reports CO2 too, each moment at the factor that applied then. */
    public static EnergyReport of(Ledger ledger, EmissionFactors factors, String... by) {
        return new EnergyReport(ledger, factors.in(ledger.window()), by);
    }

    /** The lines, in the order of their keys. A group that held nothing has no line. */
    public List<EnergyLine> lines() {
        return Collections.unmodifiableList(lines);
    }

    /** The line with these values, one for each dimension. The empty string stands for a missing label. */
    public Optional<EnergyLine> findLine(String... values) {
        return Keys.find(lines, line -> Keys.of(line.key()), dimensions, values);
    }

    /** What all cards drew, held or not. Empty if the ledger is narrowed. */
    public Optional<BigDecimal> kWh() {
        return fleet.kWh();
    }

    /** The emissions of {@link #kWh}. Empty without that, or without factors. */
    public Optional<BigDecimal> co2Kg() {
        return fleet.kg();
    }

    /** The time with no reading, and the ledger's findings. */
    public List<Finding> findings() {
        return findings;
    }

    private Rows rows() {
        Rows rows = new Rows(dimensions, "gpuHours", "measuredGpuHours", "kWh", "co2Kg");
        lines.forEach(it ->
                rows.add(Keys.of(it.key()), it.gpuTime().hours(), it.measured().hours(), it.kWh(), it.co2Kg()));
        return rows;
    }

    /** Returns the lines and the fleet's total, aligned for a terminal. */
    public String toTable() {
        return "Energy for " + window + "\n\n" + rows().table()
                + kWh().map(it -> "\nAll cards, held or not: " + Texts.fixed(it, 2) + " kWh"
                                + co2Kg().map(kg -> ", " + Texts.fixed(kg, 2) + " kg of CO2")
                                        .orElse("") + ".\n")
                        .orElse("")
                + FindingTable.format(findings);
    }

    /** Returns the fleet's total, the lines and the findings. */
    @Override
    public String toJson() {
        ObjectNode tree = Json.object()
                .put("from", window.start().toString())
                .put("to", window.end().toString())
                .put("kWh", kWh().orElse(null))
                .put("co2Kg", co2Kg().orElse(null));
        ArrayNode all = tree.putArray("lines");
        lines.forEach(line -> all.add(Json.readOwnJson(line.toJson())));
        return Json.print(Json.withFindings(tree, findings));
    }

    /** Returns the lines, safe to open in a spreadsheet. */
    public String toCsv() {
        return rows().csv(Optional.empty());
    }

    @Override
    public String toString() {
        return "EnergyReport " + window + ": " + Texts.count(lines.size(), "line");
    }
}
