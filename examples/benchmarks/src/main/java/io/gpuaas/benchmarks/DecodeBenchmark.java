package io.gpuaas.benchmarks;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.metrics.wire.ChunkFrames;
import io.gpuaas.model.time.Window;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/**
 * JMH, on one thread: from the bytes of remote read to a ledger, for a month of 512 GPUs. It runs the same pods at two
 * scrape intervals, so that what is allocated for each sample can be told from what is allocated for each pod.
 */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH calls the setup
public class DecodeBenchmark {
    private static final int CARDS = 512;

    @Param({"30", "10"})
    public int scrapeSeconds;

    @Param({"3", "24"})
    public int podHours;

    private final Map<List<Object>, byte[]> answers = new HashMap<>();
    private GeneratedFleet fleet;

    private static GeneratedFleet fleet(int scrapeSeconds, int podHours) {
        return new GeneratedFleet(CARDS, Duration.ofSeconds(scrapeSeconds), Duration.ofHours(podHours));
    }

    /** A first run encodes each answer, and is checked. */
    @Setup
    public void encode() {
        fleet = fleet(scrapeSeconds, podHours);
        fleet.bill(meter());
    }

    @Benchmark
    public Ledger meter() {
        SampleReader source = fleet.open();
        return Meter.standard()
                .read(
                        () -> new SampleReader() {
                            @Override
                            public void read(Selector selector, Window window, SeriesSink sink) {
                                byte[] answer = answers.computeIfAbsent(List.of(selector, window), it -> {
                                    FrameWriter frames = new FrameWriter();
                                    source.read(selector, window, frames);
                                    return frames.bytes();
                                });
                                try {
                                    for (ChunkFrames frames =
                                                    new ChunkFrames(new ByteArrayInputStream(answer), window, sink);
                                            frames.next() && frames.queryIndex() == 0; ) {
                                        frames.decode();
                                    }
                                } catch (IOException e) {
                                    throw new UncheckedIOException(e);
                                }
                            }

                            @Override
                            public Set<String> labelValues(String label, List<Selector> selectors, Window window) {
                                return source.labelValues(label, selectors, window);
                            }

                            @Override
                            public Instant now() {
                                return source.now();
                            }
                        },
                        GeneratedFleet.MONTH);
    }

    public static void main(String[] args) throws RunnerException {
        Collection<RunResult> results = new Runner(new OptionsBuilder()
                        .include(DecodeBenchmark.class.getName())
                        .mode(Mode.AverageTime)
                        .timeUnit(TimeUnit.SECONDS)
                        .warmupIterations(5)
                        .warmupTime(TimeValue.seconds(2))
                        .measurementIterations(8)
                        .measurementTime(TimeValue.seconds(2))
                        .forks(1)
                        // This collector works on the measured thread, so the figure is for one core.
                        .jvmArgs("-XX:+UseSerialGC", "-Xms3g", "-Xmx3g")
                        .addProfiler(GCProfiler.class)
                        .build())
                .run();
        for (RunResult result : results) {
            int seconds = Integer.parseInt(result.getParams().getParam("scrapeSeconds"));
            int hours = Integer.parseInt(result.getParams().getParam("podHours"));
            double samples = (double) fleet(seconds, hours).samples();
            System.out.printf(
                    "Pods of %2d h, scraped every %d s: %5.1f million samples, %5.1f million a second, %5.1f MB allocated%n",
                    hours,
                    seconds,
                    samples / 1e6,
                    samples / 1e6 / result.getPrimaryResult().getScore(),
                    Objects.requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm"))
                                    .getScore()
                            / 1e6);
        }
    }
}
