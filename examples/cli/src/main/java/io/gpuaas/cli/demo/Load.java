package io.gpuaas.cli.demo;

/** What a held card's gauges read. Activity is in whole thousandths, so that the month's figures come out exact. */
interface Load {
    /** {@code SM_ACTIVE}. */
    int permilleAt(Schedule.Stint stint, long time);

    /** {@code GPU_UTIL}, in percent. */
    double utilAt(Schedule.Stint stint, long time);

    /** {@code DRAM_ACTIVE} for each unit of {@code SM_ACTIVE}. */
    double dramRatio();

    int mebibytes();

    /** It follows the day, at a mean of 30% over all replicas. Decoding leans on memory. */
    record Serving() implements Load {
        private static final int[] BY_HOUR = {
            160, 140, 125, 115, 115, 135, 205, 265, 280, 285, 440, 485, 460, 480, 480, 460, 485, 440, 285, 280, 260,
            240, 220, 190
        };

        static int permilleInHour(long hour) {
            return BY_HOUR[Math.floorMod(hour, BY_HOUR.length)];
        }

        @Override
        public int permilleAt(Schedule.Stint stint, long time) {
            return permilleInHour(Math.floorDiv(time, Schedule.HOUR));
        }

        @Override
        public double utilAt(Schedule.Stint stint, long time) {
            return 47 + permilleAt(stint, time) / 10.0;
        }

        @Override
        public double dramRatio() {
            return 1.6;
        }

        @Override
        public int mebibytes() {
            return 73_000;
        }
    }

    /** It spends each half hour a quarter above or below 4%. */
    record Notebook() implements Load {
        @Override
        public int permilleAt(Schedule.Stint stint, long time) {
            return Math.floorMod(time, Schedule.HOUR) < Schedule.HOUR / 2 ? 50 : 30;
        }

        @Override
        public double utilAt(Schedule.Stint stint, long time) {
            return permilleAt(stint, time) / 5.0;
        }

        @Override
        public double dramRatio() {
            return 0.5;
        }

        @Override
        public int mebibytes() {
            return 14_000;
        }
    }
}
