package io.gpuaas.metrics.measure;

import static io.gpuaas.metrics.measure.Devices.CARD;
import static io.gpuaas.metrics.measure.Selections.plus;

import io.gpuaas.metrics.dcgm.DcgmDialect;
import io.gpuaas.metrics.dcgm.DcgmField;
import io.gpuaas.metrics.promql.Expr;
import io.gpuaas.metrics.promql.Operator;
import io.gpuaas.metrics.promql.RangeFunction;
import io.gpuaas.model.label.Labels;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Cards that fault, run slowly or run hot. */
final class HealthMeasures {
    private static final String XID = "xid";
    private static final String PAGES = "gpuaas_pages";
    private static final List<String> PLACE = plus(CARD, Selections.CLUSTER, "node", "gpu");

    /** How long a card may go unscraped before its old XID counts as new again. Each evaluation reads this far back. */
    private static final Duration XID_MEMORY = Duration.ofHours(6);

    final Measure<Map<Labels, Double>> newXids;
    final Measure<Map<Labels, Double>> slowCards;
    final Measure<Map<Labels, Double>> hotCards;
    final Alert pagedXid;
    final Alert otherXid;

    private final Selections select;

    HealthMeasures(MeasureSettings settings, Devices devices) {
        select = new Selections(settings.matchers());
        newXids = Measure.labelled("platform:gpu_xid:new", newXids(settings.xidNewFor()));
        String paged = settings.pagedXids().stream().map(String::valueOf).collect(Collectors.joining("|"));
        Expr paging = newXids.expr().labelReplace(PAGES, "yes", XID, paged).having(PAGES);
        pagedXid = xidAlert(newXids.expr().andOn(List.of(XID), paging), settings, settings.pageSeverity());
        otherXid = xidAlert(newXids.expr().unlessOn(List.of(XID), paging), settings, settings.recordSeverity());

        // An idle card slows down by design.
        Expr working = devices.activity.apply(Operator.AT_LEAST, settings.idleBelow());
        slowCards = Measure.labelled(
                "platform:gpu_sm_clock_mhz:slow",
                ofEachCard(DcgmField.SM_CLOCK)
                        .apply(Operator.BELOW, settings.clockBelow())
                        .andOn(CARD, working));
        hotCards = Measure.labelled(
                "platform:gpu_temperature_celsius:hot",
                ofEachCard(DcgmField.GPU_TEMP).apply(Operator.ABOVE, settings.temperatureAbove()));
    }

    List<Measure<?>> all() {
        return List.of(newXids, slowCards, hotCards);
    }

    /**
     * The gauge keeps its last code for good, and each new pod, exporter or code may start a new series. So this compares
     * the codes that a card has shown of late with those that it had before, whatever series they were in.
     */
    private Expr newXids(Duration newFor) {
        // The highest code too, as a follow-up such as 45 soon overwrites a fault such as 79.
        Expr lately = codes(over(RangeFunction.LAST_OVER_TIME, newFor, Duration.ZERO))
                .or(codes(over(RangeFunction.MAX_OVER_TIME, newFor, Duration.ZERO)));
        Expr shownBefore = Devices.withCard(select.anyName(DcgmField.XID.names(), gauge -> Expr.select(gauge, newFor)));
        Expr scrapedBefore =
                Devices.withCard(select.anyName(Devices.meteredNames(), gauge -> Expr.select(gauge, newFor)));
        Expr remembered = over(RangeFunction.LAST_OVER_TIME, XID_MEMORY, newFor).unlessOn(CARD, scrapedBefore);
        Expr before = codes(shownBefore.orOn(CARD, remembered));
        return lately.unlessOn(plus(CARD, XID), before).group(plus(PLACE, XID));
    }

    private Expr over(RangeFunction function, Duration range, Duration offset) {
        return Devices.withCard(
                select.anyName(DcgmField.XID.names(), gauge -> Expr.overTime(function, gauge, range, offset)));
    }

    private static Expr codes(Expr gauge) {
        return possible(gauge).countValues(XID, PLACE);
    }

    private Expr ofEachCard(DcgmField field) {
        return possible(Devices.withCard(select.anyName(field.names(), Expr::select)))
                .max(PLACE);
    }

    private static Expr possible(Expr gauge) {
        return gauge.firstOf("node", plus(DcgmDialect.HOST_LABELS, "node"))
                .apply(Operator.ABOVE, 0)
                .apply(Operator.BELOW, DcgmField.BLANK);
    }

    private static Alert xidAlert(Expr condition, MeasureSettings settings, String severity) {
        return new Alert(
                "GpuXidError",
                condition,
                Duration.ZERO,
                settings.interval(),
                severity,
                "GPU {{ $labels.gpu }} on {{ $labels.node }} reports XID {{ $labels.xid }}.");
    }
}
