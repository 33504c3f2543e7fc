package io.gpuaas.cost.pipeline;

import io.gpuaas.cost.output.Rows;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Lists;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Collectors;

/** One figure of a {@link StageLine}: its JSON name, and its cell in {@link Rows}. */
record Column(String name, Function<StageLine, Optional<?>> cell) {
    static final List<Column> GIVEN = List.of(
            new Column("kind", it -> Optional.of(Choices.nameOf(it.stage().kind()))),
            new Column("replicas", it -> it.stage().replicas()));
    static final List<Column> OF_RATES =
            List.of(new Column("capacity", StageLine::capacity), ratio("loadAtTarget", StageLine::loadAtTarget));
    static final List<Column> OF_METRICS = List.of(
            new Column("usedCores", StageLine::usedCores),
            ratio("throttled", StageLine::throttled),
            ratio("activity", StageLine::activity),
            new Column("activityMetric", StageLine::activityMetric));
    static final List<Column> OF_TRACES = List.of(
            new Column("waitMs", it -> it.waitTime().map(Column::millis)),
            new Column("ownMs", it -> it.ownTime().map(Column::millis)),
            new Column("p95Ms", it -> it.p95Time().map(Column::millis)),
            ratio("backlogged", StageLine::backlogged));
    static final List<Column> SIZES = List.of(
            new Column("neededReplicas", StageLine::neededReplicas),
            new Column("neededCores", StageLine::neededCores),
            new Column("neededCards", StageLine::neededCards),
            new Column("sizedBy", it -> it.sizedBy().map(Choices::nameOf)));

    private static Column ratio(String name, Function<StageLine, OptionalDouble> ratio) {
        return new Column(name, it -> ratio.apply(it).stream().boxed().findFirst());
    }

    static BigDecimal millis(Duration duration) {
        return Texts.trimmed(Throughput.seconds(duration).movePointRight(3));
    }

    /** Lists the figures that a line has, as text. */
    static String known(StageLine line) {
        return Lists.concat(GIVEN, OF_RATES, OF_METRICS, OF_TRACES, SIZES).stream()
                .flatMap(column -> column.cell().apply(line).map(it -> column.name() + " " + it).stream())
                .collect(Collectors.joining(", "));
    }
}
