package io.gpuaas.metrics.stream;

import io.gpuaas.model.time.Span;

/** Tells a listener how long each sample was current: until the next one, or for one interval if a gap follows. */
final class HeldValue {
    private final Span window;
    private final long maxGap;
    private final SeriesReader.Listener listener;
    private long lastTime;
    private double lastValue = Double.NaN;
    private long interval = Gaps.DEFAULT_INTERVAL;

    HeldValue(Span window, Gaps gaps, SeriesReader.Listener listener) {
        this.window = window;
        this.maxGap = gaps.maxGap();
        this.listener = listener;
    }

    /** Samples that are not later than those before them are copies. */
    void add(Samples samples) {
        for (int i = Double.isNaN(lastValue) ? 0 : samples.firstFrom(lastTime + 1); i < samples.size(); i++) {
            arriveAt(samples.time(i), samples.value(i));
        }
    }

    void end() {
        arriveAt(Long.MAX_VALUE, Double.NaN);
    }

    private void arriveAt(long time, double value) {
        if (!Double.isNaN(lastValue)) {
            boolean isGap = time > lastTime + maxGap;
            interval = isGap ? interval : time - lastTime;
            if (lastTime + interval > window.start() && lastTime < window.end()) {
                listener.hold(lastTime, lastTime + interval, lastValue, isGap ? Double.NaN : value);
            }
        }
        lastTime = time;
        lastValue = value;
    }
}
