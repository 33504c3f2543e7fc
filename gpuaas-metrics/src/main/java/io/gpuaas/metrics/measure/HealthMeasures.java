package io.gpuaas.metrics.measure;

import static io.gpuaas.metrics.measure.Devices.CARD;
import static io.gpuaas.metrics.measure.Selections.plus;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.DcgmField;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.XidClass;
import io.gpuaas.metrics.promql.Expr;
import io.gpuaas.metrics.promql.Operator;
import io.gpuaas.metrics.promql.RangeFunction;
import io.gpuaas.model.value.Lists;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Cards that report XID errors or other faults, run slowly or run hot. */
final class HealthMeasures {
    private static final String XID = "xid";
    private static final String HOSTS = "gpuaas_hosts";
    private static final String PAGES = "gpuaas_pages";
    private static final List<String> CARD_LOCATION = plus(CARD, Selections.CLUSTER, "node", "gpu");

    /** Faults of memory, firmware, NVLink, bus and power, and 154, which asks for a reset and overwrites its cause. */
    private static final List<Integer> HARDWARE_XIDS = IntStream.range(0, 1000)
            .filter(code -> XidClass.of(code).needsRepair())
            .boxed()
            .toList();

    /** The step at which the gauge is sampled. It is the exporter's collection interval, so no code is missed. */
    private static final Duration XID_STEP = Duration.ofSeconds(30);

    /** A code that is missing from a scraped card for up to this long is not new when it returns. */
    private static final Duration MAX_XID_GAP = Duration.ofMinutes(3);

    /** How long a card may go unscraped before its old XID counts as new. Each evaluation reads this far back. */
    private static final Duration XID_MEMORY = Duration.ofHours(6);

    final Alert pagedXid;
    final Alert otherXid;

    private final Selections select;

    HealthMeasures(MeasureSettings settings, RuleList rules, Devices devices, OtherDevices others) {
        select = new Selections(settings.matchers());
        Expr newXids = rules.add("platform:gpu_xid:new", newXids(settings.xidNewFor()));
        String paged = Stream.concat(HARDWARE_XIDS.stream(), settings.extraPagedXids().stream())
                .filter(code -> !settings.unpagedXids().contains(code))
                .distinct()
                .map(String::valueOf)
                .collect(Collectors.joining("|"));
        Expr paging = newXids.labelReplace(PAGES, "yes", XID, paged).having(PAGES);
        pagedXid = xidAlert(newXids.andOn(List.of(XID), paging), settings, settings.pageSeverity());
        otherXid = xidAlert(newXids.unlessOn(List.of(XID), paging), settings, settings.recordSeverity());

        rules.add(
                "platform:gpu_fault:group",
                others.faults.firstOf("node", DcgmDialect.HOST_LABELS).group(plus(CARD, Selections.CLUSTER, "node")));
        // An idle card slows down by design.
        Expr working = devices.activity.apply(Operator.AT_LEAST, settings.idleBelow());
        rules.add(
                "platform:gpu_sm_clock_mhz:slow",
                ofEachCard(DcgmField.SM_CLOCK)
                        .apply(Operator.BELOW, settings.clockBelow())
                        .andOn(CARD, working));
        rules.add(
                "platform:gpu_temperature_celsius:hot",
                ofEachCard(DcgmField.GPU_TEMP).apply(Operator.ABOVE, settings.temperatureAbove()));
    }

    /**
     * The gauge keeps its last code forever, and each new pod, exporter or code may start a new series. So this
     * compares each card's codes, across all its series, with those one step earlier, and keeps a new code for
     * {@code newFor}.
     */
    private Expr newXids(Duration newFor) {
        List<String> anyGauge = Lists.concat(DcgmField.XID.names(), DcgmGauge.dcgmNames());
        Expr scrapedBefore = select.anyName(anyGauge, gauge -> Expr.select(gauge, XID_STEP));
        Expr before = select.anyName(DcgmField.XID.names(), gauge -> Expr.select(gauge, XID_STEP))
                .or(lastCodes(MAX_XID_GAP))
                .or(lastCodes(XID_MEMORY).unlessOn(plus(DcgmDialect.CARD_LABELS, "gpu"), scrapedBefore));
        return codes(select.anyName(DcgmField.XID.names(), Expr::select))
                .unlessOn(plus(CARD, XID), codes(before))
                .subqueryMax(newFor, XID_STEP)
                .group(plus(CARD_LOCATION, XID));
    }

    private Expr lastCodes(Duration range) {
        return select.anyName(
                DcgmField.XID.names(), gauge -> Expr.overTime(RangeFunction.LAST_OVER_TIME, gauge, range, XID_STEP));
    }

    private static Expr codes(Expr gauge) {
        return validReadings(gauge).countValues(XID, CARD_LOCATION);
    }

    private Expr ofEachCard(DcgmField field) {
        return validReadings(select.anyName(field.names(), Expr::select)).max(CARD_LOCATION);
    }

    /** The valid readings of a gauge, each labelled with its card and node. */
    private static Expr validReadings(Expr gauge) {
        List<String> hosts = Lists.concat(DcgmDialect.HOST_LABELS, DcgmDialect.NODE_LABELS);
        return Devices.withCard(gauge.apply(Operator.ABOVE, 0).apply(Operator.BELOW, DcgmField.BLANK))
                .labelJoin(HOSTS, "\t", hosts)
                .firstOf("node", hosts)
                // Without NODE_NAME, the exporter reports its own pod as the host.
                .labelReplace("node", "$1", HOSTS, "\t*[^\t]*dcgm-exporter[^\t]*\t+([^\t]+).*");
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
