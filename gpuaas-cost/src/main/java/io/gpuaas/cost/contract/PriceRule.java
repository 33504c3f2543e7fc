package io.gpuaas.cost.contract;

import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Internal;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.immutables.value.Value;

/** Multiplies the rate card's price at the moments at which all its conditions hold. Of several rules, the first applies. */
@Value.Immutable
public abstract class PriceRule {
    private static final double MAX_FACTOR = 10;

    PriceRule() {}

    /** A rule that always holds. The name is shown on the invoice. */
    public static PriceRule of(String name, double factor) {
        return ImmutablePriceRule.builder()
                .name(Require.text("A rule's name", name))
                .factor(factorOf(factor))
                .build();
    }

    static BigDecimal factorOf(double factor) {
        return Sums.plain(Require.within("A factor", factor, 0, MAX_FACTOR));
    }

    /** Returns this rule for the time that has this value of a dimension. The empty string stands for a missing label. */
    public PriceRule where(String dimension, String value) {
        Map<String, String> all = new TreeMap<>(conditions());
        all.put(
                Require.text("A dimension", dimension),
                dimension.equalsIgnoreCase("profile") && !value.isEmpty()
                        ? MigProfile.of(value).toString()
                        : value);
        return ImmutablePriceRule.builder().from(this).conditions(all).build();
    }

    /** Returns this rule for some hours by the clock, such as {@code 22:00-06:00}. */
    public PriceRule withHours(String hours) {
        return ImmutablePriceRule.builder()
                .from(this)
                .hours(ClockHours.parse(hours))
                .build();
    }

    /** Returns this rule for some days, each from midnight to midnight. */
    public PriceRule withDays(DayOfWeek first, DayOfWeek... more) {
        return ImmutablePriceRule.builder()
                .from(this)
                .days(EnumSet.of(first, more))
                .build();
    }

    /** What the invoice calls it. */
    public abstract String name();

    /** What the price is multiplied by. */
    public abstract BigDecimal factor();

    /** The value that each of some dimensions must have. */
    public abstract Map<String, String> conditions();

    abstract Optional<ClockHours> hours();

    /** With none, it holds on all. */
    abstract Set<DayOfWeek> days();

    /** Whether it has no condition at all, so that no later rule can apply. */
    @Internal
    public boolean alwaysHolds() {
        return conditions().isEmpty() && hours().isEmpty() && days().isEmpty();
    }

    /** The times in a window at which its hours and days hold, by the clock of the window's zone. */
    @Internal
    public List<Span> timesIn(Window window) {
        return hours().orElse(ClockHours.ALL_DAY)
                .in(window, days().isEmpty() ? EnumSet.allOf(DayOfWeek.class) : days());
    }

    @Override
    public String toString() {
        return SafeText.printable(name()) + " at " + factor();
    }
}
