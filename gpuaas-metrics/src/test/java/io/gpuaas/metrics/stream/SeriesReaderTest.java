package io.gpuaas.metrics.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SeriesReaderTest {
    private static final long MINUTE = 60_000;
    private static final Selector GAUGE = Selector.of("gauge");
    private static final Labels A = Labels.of("copy", "a");
    private static final Labels B = Labels.of("copy", "b");
    private static final Span DAY = Span.ofDay(0);

    private final List<Consumer<SeriesSink>> pieces = new ArrayList<>();
    private Executor executor = Runnable::run;
    private Window asked = DAY.toWindow();

    /** Takes minute, value, minute, value and so on. */
    private void piece(Labels series, double... samples) {
        pieces.add(sink -> {
            int[] kept = IntStream.range(0, samples.length / 2)
                    .filter(i -> Span.of(asked).contains(Math.round(samples[2 * i] * MINUTE)))
                    .toArray();
            if (kept.length > 0) {
                sink.accept(
                        series,
                        IntStream.of(kept)
                                .mapToLong(i -> Math.round(samples[2 * i] * MINUTE))
                                .toArray(),
                        IntStream.of(kept).mapToDouble(i -> samples[2 * i + 1]).toArray(),
                        kept.length);
            }
        });
    }

    private SeriesReader reader(Gaps gaps) {
        SampleReader store = new SampleReader() {
            @Override
            public void read(Selector selector, Window window, SeriesSink sink) {
                asked = window;
                pieces.forEach(piece -> piece.accept(sink));
            }

            @Override
            public Set<String> labelValues(String label, List<Selector> selectors, Window window) {
                return Set.of();
            }

            @Override
            public Instant now() {
                return Instant.EPOCH;
            }

            @Override
            public int parallelism() {
                return 2;
            }

            @Override
            public Executor executor() {
                return executor;
            }
        };
        return new SeriesReader(store, gaps, "gauge"::equals, Optional.empty());
    }

    @Test
    void piecesThatRepeatOrComeOutOfOrderGiveEachSampleOnce() {
        piece(A, 3, 30, 4, 40);
        piece(A, 1, 10, 2, 20, 3, 30);
        piece(A, 3, 30, 4, 40);

        Samples samples = reader(Gaps.DEFAULT).samples(List.of(GAUGE), DAY).get(A);

        assertThat(IntStream.range(0, samples.size()).mapToObj(i -> samples.time(i) / MINUTE + "=" + samples.value(i)))
                .containsExactly("1=10.0", "2=20.0", "3=30.0", "4=40.0");
    }

    @Test
    void aRunEndsAtAChangeOrAGap() {
        piece(A, 3, 1, 4, 2, 5, Double.NaN, 20, 2);
        piece(A, 1, 1, 2, 1, 3, 1);
        SampleRuns<Double> runs = new SampleRuns<>(Gaps.DEFAULT);

        reader(Gaps.DEFAULT).runsInSlices(GAUGE, DAY, (series, run) -> runs.add(run));

        assertThat(runs.all().stream().map(run -> run.first() / MINUTE + "-" + run.last() / MINUTE + "=" + run.value()))
                .containsExactly("1-3=1.0", "4-4=2.0", "20-20=2.0");
    }

    @ParameterizedTest
    @CsvSource({"5, 0-1=1.0 1-2=7.0 10-11=3.0", "15, 0-1=1.0 1-10=7.0 10-19=3.0"})
    void aValueHoldsUntilTheNextUnlessAGapFollows(int maxGap, String expected) {
        piece(A, 0, 1, 1, 2, 10, 3);
        piece(B, 1, 7, 2, -1);
        List<String> held = new ArrayList<>();

        reader(Gaps.DEFAULT.withMaxGap(Duration.ofMinutes(maxGap)))
                .follow(
                        slice -> List.of(GAUGE),
                        DAY,
                        series -> Optional.of("one"),
                        key -> (from, to, value, next) -> held.add(from / MINUTE + "-" + to / MINUTE + "=" + value));

        assertThat(String.join(" ", held)).isEqualTo(expected);
    }

    @Test
    void aMetricThatTheStoreLacksIsNotRead() {
        piece(A, 1, 1);

        assertThat(reader(Gaps.DEFAULT).samples(List.of(Selector.of("other")), DAY))
                .isEmpty();
    }

    @Test
    void manyNamesAreSpreadOverQueriesThatVictoriaMetricsTakes() {
        List<String> names =
                IntStream.range(0, 3000).mapToObj(i -> "a.b.c.d-" + i).toList();

        List<LabelMatcher> matchers = SeriesReader.anyOf("pod", names);

        assertThat(matchers).allSatisfy(it -> assertThat(it.toString().length()).isLessThan(15_000));
        assertThat(matchers.stream()
                        .flatMap(it -> Stream.of(it.value().replace("\\", "").split("\\|")))
                        .sorted()
                        .toList())
                .isEqualTo(names.stream().sorted().toList());
        assertThat(matchers).noneMatch(it -> it.accepts(Labels.of("pod", "aXb.c.d-1")));
    }

    @Test
    void readsOverlapButAreUsedInOrderAndAFailureStopsThem() {
        executor = task -> new Thread(task).start();
        CountDownLatch secondBegan = new CountDownLatch(1);
        List<Integer> used = new ArrayList<>();

        assertThatThrownBy(() -> reader(Gaps.DEFAULT)
                        .inOrder(
                                List.of(0, 1, 2, 3).iterator(),
                                task -> {
                                    if (task == 0) {
                                        assertThat(Futures.await(waitFor(secondBegan)))
                                                .isTrue();
                                    }
                                    secondBegan.countDown();
                                    if (task == 2) {
                                        throw new SourceException("down");
                                    }
                                    return task;
                                },
                                used::add))
                .hasMessage("down");
        assertThat(used).containsExactly(0, 1);
    }

    private static Future<Boolean> waitFor(CountDownLatch latch) {
        FutureTask<Boolean> wait = new FutureTask<>(() -> latch.await(1, TimeUnit.MINUTES));
        wait.run();
        return wait;
    }
}
