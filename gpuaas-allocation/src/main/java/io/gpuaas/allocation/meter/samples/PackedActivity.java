package io.gpuaas.allocation.meter.samples;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.metrics.dialect.DcgmGauge;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An activity reading packed into an int: the gauge's rank in the top two bits, and the activity in billionths below.
 * Compared unsigned, the larger of two readings is the one to use: the better gauge, or the higher duplicate.
 */
final class PackedActivity {
    static final int NONE = 0;

    private static final int RANK_SHIFT = 30;
    private static final int BEST_RANK = 3;
    private static final DcgmGauge[] GAUGES = DcgmGauge.values();

    /** Known DCGM bugs overshoot by a third. Over twice full scale is another unit or a blank-value code. */
    private static final double MAX_TO_CLAMP = 2.0 * ActivityCells.FULL_ACTIVITY;

    private PackedActivity() {}

    /** Packs {@code count} values into {@code readings}, starting at {@code from}. Returns whether all were in range. */
    @SuppressWarnings("EnumOrdinal") // the gauges are declared best first
    static boolean pack(DcgmGauge gauge, double[] values, int count, int[] readings, int from) {
        if (!gauge.showsActivity()) {
            Arrays.fill(readings, from, from + count, NONE);
            return true;
        }
        // There is no room for a fourth rank, so other exporters' gauges share GPU_UTIL's.
        int rank = Math.max(1, BEST_RANK - gauge.ordinal()) << RANK_SHIFT;
        double scale = (double) ActivityCells.FULL_ACTIVITY / gauge.fullScale();
        // Doubles from 0 up sort as their bits do, so one sign bit shows whether any value is out of range.
        long maxBits = Double.doubleToRawLongBits(ActivityCells.FULL_ACTIVITY);
        long outOfRange = 0;
        for (int i = 0; i < count; i++) {
            double activity = values[i] * scale;
            long bits = Double.doubleToRawLongBits(activity);
            outOfRange |= bits | (maxBits - bits);
            readings[from + i] = rank | (int) (activity + 0.5);
        }
        boolean allPossible = true;
        for (int i = 0; outOfRange < 0 && i < count; i++) {
            double activity = values[i] * scale;
            if (!(activity >= 0 && activity <= ActivityCells.FULL_ACTIVITY)) {
                readings[from + i] =
                        activity > 0 && activity <= MAX_TO_CLAMP ? rank | ActivityCells.FULL_ACTIVITY : NONE;
                allPossible = false;
            }
        }
        return allPossible;
    }

    static boolean isPossible(DcgmGauge gauge, double value) {
        return value >= 0 && value <= gauge.fullScale();
    }

    static int better(int one, int other) {
        return one + Integer.MIN_VALUE >= other + Integer.MIN_VALUE ? one : other;
    }

    /** Equal for readings of one gauge, and 0 for no reading. */
    static int rank(int reading) {
        return reading >>> RANK_SHIFT;
    }

    static int activity(int reading) {
        return reading & ((1 << RANK_SHIFT) - 1);
    }

    static @Nullable DcgmGauge gauge(int rank) {
        return rank == 0 ? null : GAUGES[BEST_RANK - rank];
    }
}
