package io.gpuaas.cost.token;

import static io.gpuaas.cost.token.Serving.OUTPUT;
import static io.gpuaas.cost.token.Serving.PICKED;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CountersTest {
    private final Serving serving = new Serving().holds("a", 1);

    private long output() {
        return serving.bill().model("m").tokens().output();
    }

    @Test
    void aRestartAndABirthAboveZeroLoseNothing() {
        serving.add(OUTPUT, "pod=a", -5, 20, minute -> 5000 + 10 * minute)
                .add(OUTPUT, "pod=a", 25, 70, minute -> 7 + 10 * (minute - 25));
        serving.add(OUTPUT, "pod=a engine=1", 59, 70, minute -> 400);

        assertThat(output()).isEqualTo(200 + 357 + 400);
    }

    @Test
    void aRestartThatPassesTheOldValueUnseenIsToldByTheStartTime() {
        serving.add(OUTPUT, "pod=a instance=a:1", -5, 10, minute -> 100)
                .add(OUTPUT, "pod=a instance=a:1", 40, 70, minute -> 900);
        serving.add(
                "process_start_time_seconds",
                "pod=a instance=a:1",
                -5,
                70,
                minute -> Serving.START.getEpochSecond() + (minute < 30 ? -600 : 1200));

        assertThat(output()).isEqualTo(900);
    }

    @Test
    void copiesCountOnceThoughOneReadsEarlierThanItsTimeOrMissesARestart() {
        DoubleUnaryOperator truth = minute -> minute < 30.01 ? 9000 + 60 * minute : 60 * (minute - 30);
        serving.add(OUTPUT, "pod=a replica=0", -5, 45, minute -> Math.rint(truth.applyAsDouble(minute + 0.05)));
        serving.add(OUTPUT, "pod=a replica=1", -4.99, 70, minute -> Math.rint(truth.applyAsDouble(minute - 0.01)));

        // From 9,003 at the start to 10,740 or so before the restart, and then up to 1,740 at the last scrape in the
        // hour.
        assertThat(output()).isEqualTo(10_743 - 9_003 + 1_740);
    }

    @Test
    void aRebasedCounterCountsFromItsFirstValueAndSaysWhatIsLost() {
        serving.add(OUTPUT, "pod=a instance=a:1", 30, 70, minute -> minute - 29)
                .add(
                        "process_start_time_seconds",
                        "pod=a instance=a:1",
                        30,
                        70,
                        minute -> Serving.START.getEpochSecond() - 1e6);
        SampleReader plain = serving.samples.open();
        SampleSource rebasing = () -> new SampleReader() {
            @Override
            public void read(Selector selector, Window window, SeriesSink sink) {
                plain.read(selector, window, sink);
            }

            @Override
            public Set<String> labelValues(String label, List<Selector> selectors, Window window) {
                return plain.labelValues(label, selectors, window);
            }

            @Override
            public Instant now() {
                return plain.now();
            }

            @Override
            public boolean rebasesCounters() {
                return true;
            }
        };
        TokenStatement bill = TokenStatement.of(Meter.standard().read(rebasing, Serving.HOUR), Serving.RATES);
        assertThat(bill.model("m").tokens().output()).isEqualTo(31);
        assertThat(bill.findings())
                .anyMatch(it ->
                        it.code() == Finding.Code.UNDATED_TOKENS && it.message().contains("first scrape"));
    }

    @Test
    void whatAnOldServerHadCountedWhenFirstScrapedIsLeftOut() {
        serving.add(OUTPUT, "pod=a instance=a:1", 30, 70, minute -> 1e9 + minute);
        serving.add(
                "process_start_time_seconds",
                "pod=a instance=a:1",
                30,
                70,
                minute -> Serving.START.getEpochSecond() - 1e6);

        serving.add(PICKED, "pod=epp fairness_id=ads", 31, 70, minute -> minute - 30);

        assertThat(output()).isEqualTo(30);
        assertThat(Serving.codes(serving.bill()))
                .containsExactly(Finding.Code.UNCOUNTED_TIME, Finding.Code.UNDATED_TOKENS);
        // Nothing says who used the first half hour.
        assertThat(Logs.costs(serving.bill())).containsExactly("ads 1.25", "unattributed 1.25");
        assertThat(serving.bill().model("m").costPerMillionOutput()).isEqualTo(Serving.usd("41666.666667"));
    }

    @Test
    void aServerThatIsBackAfterDaysIsNotBornAgain() {
        serving.add(OUTPUT, "pod=a", -5000, -4990, minute -> 1e9).add(OUTPUT, "pod=a", 30, 70, minute -> 1e9 + 250);

        assertThat(output()).isEqualTo(250);
    }

    @Test
    void aPickersOldAndNewNamesCountOnceAndTheTargetIsTheModel() {
        serving.counts(OUTPUT, "pod=a", 1500)
                .counts(PICKED, "pod=epp model_name=asked target_model_name=m fairness_id=ads", 600)
                .counts("inference_objective_output_tokens_sum", "pod=epp target_model_name=m", 600)
                .add(PICKED, "pod=epp target_model_name=m fairness_id=other", 30, 70, minute -> 300)
                .counts("inference_model_output_tokens_sum", "pod=older target_model_name=m", 600);

        TokenStatement bill = serving.bill();

        assertThat(bill.tenants()).map(line -> line.tokens().output()).containsExactly(600L, 900L);
        assertThat(bill.tenant("ads", "m").cost()).isEqualTo(Serving.usd("1.00"));
        assertThat(Serving.codes(bill)).containsExactly(Finding.Code.TENANTS_FOLDED);
        assertThat(bill.findings().get(0).cost()).contains(new BigDecimal("0.50"));
    }

    /** 1,200 hits are 19,200 tokens in blocks of 16, and 38,400 in blocks of 32. A 0 stands for a series that is not there. */
    @ParameterizedTest
    @CsvSource({
        "6000, 16, 19200, false",
        "3000, 32, 38400, false",
        "5900, 0, 19200, false",
        "96000, 16, 1200, false",
        "96000, 0, 1200, false",
        "0, 16, 19200, true",
        "0, 128, 1200, false",
        "0, 0, 1200, true"
    })
    void earlyCacheHitsAreBlocksUnlessTheQueriesAreInTokens(int queries, int size, int cached, boolean isInDoubt) {
        Map.of(
                        Serving.INPUT,
                        96_000,
                        "vllm:gpu_prefix_cache_hits_total",
                        1200,
                        "vllm:gpu_prefix_cache_queries_total",
                        queries)
                .forEach((metric, total) -> serving.add(
                        metric,
                        "pod=a engine=0",
                        -5,
                        total == 0 ? -6 : 70,
                        minute -> Math.floor(total * (minute + 600) / 60)));
        serving.counts(OUTPUT, "pod=a engine=0", 10)
                .add(
                        "vllm:cache_config_info",
                        "pod=a model_name= block_size=" + size,
                        -5,
                        size == 0 ? -6 : 70,
                        minute -> 1);

        assertThat(serving.bill().model("m").tokens().cached()).isEqualTo(cached);
        assertThat(serving.bill().findings()).hasSize(isInDoubt ? 1 : 0);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.5, 1.5, 4.2})
    void aCopyThatLagsIsNoRestartAlsoWhenItComesLateOrThereIsOne(double lag) {
        DoubleUnaryOperator truth =
                minute -> minute < 40.5 ? 1e6 + 10 * Math.floor(minute) : 10 * Math.floor(minute - 40);
        serving.add(OUTPUT, "pod=a", -9, 70, truth);
        serving.add(OUTPUT, "pod=a job=collector", 10.3, 70, minute -> truth.applyAsDouble(minute - lag));

        assertThat(output()).isEqualTo(600);
        assertThat(serving.bill().findings()).isEmpty();
    }

    @Test
    void raysReplicasAddUpAndOtherCountersThatLookLikeCopiesAreAFinding() {
        serving.add(OUTPUT, "pod=a ReplicaId=x", -9, 70, minute -> 1e6 + 10 * minute)
                .add(OUTPUT, "pod=a ReplicaId=y", -9, 70, minute -> 500 + 10 * minute);
        assertThat(output()).isEqualTo(1200);

        serving.add(OUTPUT, "pod=a ReplicaId=x unknown=1", -9, 70, minute -> 500 + 10 * minute);
        assertThat(output()).isEqualTo(1200);
        assertThat(Serving.codes(serving.bill())).containsExactly(Finding.Code.COPIES_DISAGREE);
    }

    @ParameterizedTest
    @CsvSource({"name:8000, -1, 600", "10.0.0.4:8200, 0, 600", "10.0.0.4:8200, 3, 1200"})
    void onePortOrOneStartTimeOfAPodIsOneProcess(String other, int startsLaterBy, int tokens) {
        serving.counts(OUTPUT, "pod=a instance=10.0.0.4:8000", 600).counts(OUTPUT, "pod=a instance=" + other, 600);
        if (startsLaterBy >= 0) {
            serving.add("process_start_time_seconds", "pod=a instance=10.0.0.4:8000", -5, 70, minute -> 1.7e9)
                    .add(
                            "process_start_time_seconds",
                            "pod=a instance=" + other,
                            -5,
                            70,
                            minute -> 1.7e9 + startsLaterBy);
        }

        assertThat(output()).isEqualTo(tokens);
    }

    @Test
    void aPodThatComesBackAtAnotherAddressHasRestarted() {
        serving.add(OUTPUT, "pod=a instance=10.0.0.4:8000", -5, 20, minute -> 5000 + 10 * minute)
                .add(OUTPUT, "pod=a instance=10.0.0.9:8000", 22, 70, minute -> 10 * (minute - 20));

        assertThat(output()).isEqualTo(600);
    }

    @Test
    void theLastScrapeOfARunCountsThoughTheNextRunWasHeardFirst() {
        serving.add(OUTPUT, "pod=a instance=10.0.0.4:8000", -5, 20, minute -> 5000 + 10 * minute)
                .add(OUTPUT, "pod=a instance=10.0.0.9:8000", 20, 70, minute -> 10 * (minute - 20));

        assertThat(output()).isEqualTo(600);
    }

    @Test
    void hoursOfTokensThatShowAtOneScrapeAreAFinding() {
        serving.add(OUTPUT, "pod=a instance=a:1", 30, 70, minute -> 5000)
                .add(
                        "process_start_time_seconds",
                        "pod=a instance=a:1",
                        30,
                        70,
                        minute -> Serving.START.getEpochSecond() - 36_000);

        assertThat(output()).isEqualTo(5000);
        assertThat(Serving.codes(serving.bill())).containsExactly(Finding.Code.UNDATED_TOKENS);
    }

    @ParameterizedTest
    @ValueSource(ints = {7, 720})
    void aPickerThatIsUpgradedInPlaceCountsUnderEachNameInTurn(int sliceMinutes) {
        String old = "inference_objective_output_tokens_sum";
        serving.counts(OUTPUT, "pod=a", 600)
                .add(old, "pod=epp", -5, 30, minute -> 900 + 10 * minute)
                .add(old, "pod=epp", 31, 70, minute -> 10 * (minute - 30))
                .add(PICKED, "pod=epp fairness_id=ads", 31, 70, minute -> 10 * (minute - 30));
        Meter meter = Meter.builder().slice(Duration.ofMinutes(sliceMinutes)).build();

        TokenStatement bill = TokenStatement.of(meter.read(serving.samples, Serving.HOUR), Serving.RATES);

        assertThat(bill.tenants()).map(line -> line.tokens().output()).containsExactly(300L, 300L);
        assertThat(bill.findings()).isEmpty();
    }

    /** The tokens that an engine made in a minute, and whether it restarted first. */
    private record Minute(int made, boolean restarts) {}

    @Provide
    Arbitrary<List<Minute>> minutes() {
        return Combinators.combine(
                        Arbitraries.integers().between(1, 500).withDistribution(RandomDistribution.uniform()),
                        Arbitraries.integers().between(0, 11).withDistribution(RandomDistribution.uniform()))
                .as((made, dice) -> new Minute(made, dice == 11))
                .list()
                .ofSize(68);
    }

    @Property(tries = 25, seed = "51")
    void tokensAreExactAddUpOverWindowsAndOutliveSaving(
            @ForAll("minutes") List<Minute> minutes,
            @ForAll @IntRange(min = 1, max = 3) int cards,
            @ForAll @IntRange(max = 999) int start,
            @ForAll @IntRange(min = 1, max = 59) int cut)
            throws IOException {
        Serving cluster = new Serving().holds("a", cards);
        long truth = 0;
        long[] counter = {start};
        for (int minute = -3; minute < 65; minute++) {
            int made = minutes.get(minute + 3).made();
            // A restart shows only if the counter is lower after it.
            counter[0] = (made < counter[0] && minutes.get(minute + 3).restarts() ? 0 : counter[0]) + made;
            truth += minute > 0 && minute <= 60 ? made : 0;
            cluster.add(OUTPUT, "pod=a replica=0", minute, minute, it -> (double) counter[0])
                    .add(OUTPUT, "pod=a replica=1", minute + 0.3, minute + 0.3, it -> (double) counter[0]);
            cluster.add(PICKED, "pod=epp fairness_id=t" + minute, minute, 70, it -> Math.floor(made / 3.0));
        }
        Path folder = Files.createTempDirectory(Path.of("target"), "tokens");
        Meter meter = Meter.builder().slice(Duration.ofMinutes(173)).build();
        LedgerFiles.write(meter.read(cluster.samples, Serving.minutes(cut, 60)), folder);
        LedgerFiles.write(meter.read(cluster.samples, Serving.minutes(0, cut)), folder);

        TokenStatement bill = cluster.bill();

        assertThat(bill.model("m").tokens().output()).isEqualTo(truth);
        assertThat(bill.tenants().stream()
                        .map(line -> line.cost().orElseThrow())
                        .reduce(Money::plus))
                .isEqualTo(bill.model("m").cost());
        assertThat(bill.tenants().stream()
                        .mapToLong(line -> line.tokens().output())
                        .sum())
                .isEqualTo(truth);
        assertThat(LedgerFiles.write(cluster.ledger(), folder)).isEmpty();
        assertThat(TokenStatement.of(LedgerFiles.read(Serving.HOUR, folder), Serving.RATES)
                        .toJson())
                .isEqualTo(bill.toJson());
    }
}
