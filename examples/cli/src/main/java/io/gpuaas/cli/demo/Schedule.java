package io.gpuaas.cli.demo;

/**
 * A workload that comes back in cycles, as many whole ones as fit in the month. Times are in hours.
 *
 * @param delay how far into each cycle it starts
 * @param activity its mean {@code SM_ACTIVE}
 */
record Schedule(
        String team, String workload, int cards, int cardsAPod, int cycle, int length, int delay, double activity) {
    private static final long HOUR = 3_600_000;
    private static final long START = ReferenceMonth.WINDOW.start().toEpochMilli();
    private static final long MONTH = ReferenceMonth.WINDOW.duration().toMillis();

    /** An unbroken time in which a card is held by one run of the workload, or is free. */
    record Stint(long start, long end, long run, boolean isHeld) {}

    Stint stintAt(long time) {
        long month = time - Math.floorMod(time - START, MONTH);
        long run = (time - month) / (cycle * HOUR);
        long cycleStart = month + run * cycle * HOUR;
        long cycleEnd = cycleStart + cycle * HOUR;
        if (cycleEnd > month + MONTH) {
            return new Stint(cycleStart, month + MONTH, run, false);
        }
        long begins = cycleStart + delay * HOUR;
        long ends = begins + length * HOUR;
        if (time < begins) {
            return new Stint(cycleStart, begins, run, false);
        }
        return time < ends ? new Stint(begins, ends, run, true) : new Stint(ends, cycleEnd, run, false);
    }

    /** It spends each half hour a quarter above or below its mean. */
    double activityAt(long time) {
        return activity * (Math.floorMod(time, HOUR) < HOUR / 2 ? 1.25 : 0.75);
    }
}
