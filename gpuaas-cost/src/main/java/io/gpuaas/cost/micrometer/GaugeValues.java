package io.gpuaas.cost.micrometer;

import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.statement.Line;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.function.Function;

/** Turns a statement into the values of gauges. A figure that is not known is NaN, never 0. */
final class GaugeValues {

    record Id(String name, Tags tags) {}

    static final String NO_TEAM = "(none)";
    static final String OTHER_TEAMS = "(other)";

    /** A Kubernetes label value has at most 63 characters, so anything much longer is not a team name. */
    private static final int MAX_TAG_CHARS = 128;

    private final Map<Id, Double> values = new HashMap<>();
    private final Tags currency;

    private GaugeValues(Statement statement) {
        this.currency = Tags.of("currency", statement.currency().getCurrencyCode());
    }

    /** The charges are by payer, with "" for none. */
    static Map<Id, Double> of(Statement statement, Map<String, Money> charged, int maxTeams) {
        if (statement.dimensions().size() != 1) {
            throw new BadInputException("Publish a statement that is grouped by one dimension, such as team, not by "
                    + statement.dimensions());
        }
        GaugeValues gauges = new GaugeValues(statement);
        gauges.addFleet(statement);
        byTeam(
                        statement.lines(),
                        it -> Objects.requireNonNullElse(it.key().values().get(0), ""),
                        Line::cost,
                        maxTeams)
                .forEach(gauges::addTeam);
        byTeam(new TreeMap<>(charged).entrySet(), Map.Entry::getKey, Map.Entry::getValue, maxTeams)
                .forEach((team, own) -> gauges.put(
                        "gpuaas.team.charged",
                        gauges.currency.and("team", team),
                        Sums.of(statement.currency(), own, Map.Entry::getValue)
                                .amount()
                                .doubleValue()));
        return Map.copyOf(gauges.values);
    }

    /** The costliest teams keep their names. A team that is itself named "(none)" or "(other)" is counted under "(other)". */
    private static <T> Map<String, List<T>> byTeam(
            Collection<T> lines, Function<T, String> name, Function<T, Money> cost, int maxTeams) {
        Map<String, List<T>> groups = new HashMap<>();
        int named = 0;
        for (T line :
                lines.stream().sorted(Comparator.comparing(cost).reversed()).toList()) {
            String team = name.apply(line);
            String tag = team.isEmpty() ? NO_TEAM : OTHER_TEAMS;
            if (!team.isEmpty()
                    && named < maxTeams
                    && team.length() <= MAX_TAG_CHARS
                    && !team.equals(NO_TEAM)
                    && !team.equals(OTHER_TEAMS)) {
                tag = team;
                named++;
            }
            groups.computeIfAbsent(tag, key -> new ArrayList<>()).add(line);
        }
        return groups;
    }

    private void addFleet(Statement statement) {
        Usage usage = statement.usage();
        put("gpuaas.allocation", Tags.empty(), usage.allocation().orElse(Double.NaN));
        put("gpuaas.utilization", Tags.empty(), usage.utilization().orElse(Double.NaN));
        put("gpuaas.effective", Tags.empty(), usage.effective().orElse(Double.NaN));
        addState("allocated", Optional.of(usage.allocated()), Optional.of(statement.billedCost()));
        addState("unallocated", usage.unallocated(), statement.unallocatedCost());
        addState("unobserved", usage.unobserved(), statement.unobservedCost());
        put("gpuaas.findings", Tags.empty(), statement.findings().size());
        put("gpuaas.window.start.seconds", Tags.empty(), (double)
                statement.window().start().getEpochSecond());
        put("gpuaas.window.end.seconds", Tags.empty(), (double)
                statement.window().end().getEpochSecond());
    }

    private void addState(String state, Optional<GpuTime> time, Optional<Money> cost) {
        put(
                "gpuaas.gpu.hours",
                Tags.of("state", state),
                time.map(it -> it.hours().doubleValue()).orElse(Double.NaN));
        put("gpuaas.cost", currency.and("state", state), amount(cost));
    }

    private void addTeam(String team, List<Line> lines) {
        Tags tag = Tags.of("team", team);
        double measured = hours(lines, Usage::measured);
        put("gpuaas.team.gpu.hours", tag, hours(lines, Usage::allocated));
        put("gpuaas.team.allocation", tag, sum(lines, Usage::allocation));
        put("gpuaas.team.utilization", tag, hours(lines, Usage::active) / measured);
        put("gpuaas.team.effective", tag, sum(lines, Usage::effective));
        put("gpuaas.team.cost", tag.and(currency), total(lines, line -> Optional.of(line.cost())));
        put("gpuaas.team.idle.cost", tag.and(currency), total(lines, Line::idleCost));
    }

    private static double total(List<Line> lines, Function<Line, Optional<Money>> cost) {
        return amount(lines.stream()
                .map(cost)
                .reduce((sum, more) -> sum.flatMap(it -> more.map(it::plus)))
                .orElseThrow());
    }

    private void put(String name, Tags tags, double value) {
        values.put(new Id(name, tags), value);
    }

    private static double hours(List<Line> lines, Function<Usage, GpuTime> time) {
        return Sums.time(lines, time.compose(Line::usage)).hours().doubleValue();
    }

    private static double sum(List<Line> lines, Function<Usage, OptionalDouble> part) {
        return lines.stream()
                .mapToDouble(line -> part.apply(line.usage()).orElse(Double.NaN))
                .sum();
    }

    private static double amount(Optional<Money> money) {
        return money.map(it -> it.amount().doubleValue()).orElse(Double.NaN);
    }
}
