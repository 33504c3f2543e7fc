package io.gpuaas.testbed.captures;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.live.Snapshot;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.metrics.scrape.Sample;
import io.gpuaas.metrics.scrape.Scrape;
import io.gpuaas.metrics.scrape.VllmReading;
import io.gpuaas.metrics.series.RecordedSamples;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.Needs;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real scrapes of other exporters and engines. The expected figures are the captures' documented facts. */
class OtherMakesTest {
    private static Scrape capture(String name) {
        return Scrape.read(Needs.shared("captures/" + name + ".prom"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    amd-mi300x-3-samples   | 3 | default/high-utilization-57ls6   | AMD Instinct MI300X OAM | gpu_gfx_activity
    ascend-910a-x8-excerpt | 8 |                                  | 910A-Ascend-V1          |
    neuron-inf1-excerpt    | 1 |                                  | inf1.xlarge             | neuroncore_utilization_ratio
    tpu-7x-trimmed         | 2 | test-namespace/test-workload-pod | tpu7x                   | TPU duty_cycle
    nvidia-smi-h200-load   | 1 |                                  | NVIDIA H200             | nvidia_smi_utilization_gpu_ratio
    """)
    void aSnapshotAndAMeteredHourHaveItsCardsAndHolders(
            String name, int cards, String holder, String model, String gauge) {
        Snapshot snapshot = Snapshot.of(capture(name));
        Window hour = Window.parse("2026-09-01T00:00:00Z", "2026-09-01T01:00:00Z");
        RecordedSamples samples = new RecordedSamples(Clock.fixed(hour.end(), ZoneOffset.UTC));
        for (int minute = 0; minute <= 60; minute++) {
            for (Sample sample : capture(name).samples()) {
                samples.add(sample.metric(), sample.labels(), hour.start().plusSeconds(60L * minute), sample.value());
            }
        }
        Ledger ledger = Meter.standard().read(samples, hour);
        assertThat(snapshot.cards()).isEqualTo(cards);
        assertThat(snapshot.holders())
                .map(it -> it.owner().toString())
                .isEqualTo(Stream.ofNullable(holder).toList());
        assertThat(snapshot.activityMetric()).isEqualTo(Optional.ofNullable(gauge));
        assertThat(ledger.where("model", model).usage().capacity()).contains(GpuTime.ofHours(cards));
        assertThat(ledger.usage().allocated()).isEqualTo(GpuTime.ofHours(holder == null ? 0 : 1));
    }

    @Test
    void readingsAreInTheSameUnitsForEachMake() {
        Snapshot nvidia = Snapshot.of(capture("nvidia-smi-h200-load"));
        assertThat(Snapshot.of(capture("amd-mi300x-3-samples")).utilization()).hasValue(1);
        assertThat(nvidia.effective()).hasValue(1);
        assertThat(nvidia.powerWatts()).hasValue(627.4);
        assertThat(nvidia.memoryUsedMebibytes()).hasValue(32_362);
        assertThat(Snapshot.of(capture("tpu-7x-trimmed")).memoryUsedMebibytes().orElseThrow())
                .isCloseTo(1.76938736128e11 / (1 << 20), within(1e-6));
        assertThat(Snapshot.of(capture("neuron-inf1-excerpt")).effective().orElseThrow())
                .isCloseTo((0.003054895 + 0.003117189) / 4, within(1e-8));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    sglang-docs-scrape | sglang | meta-llama/Llama-3.1-8B-Instruct | 8128902 | 7557572 | 11228 | 162 | 2826
    nim-2024-10        | nim    | meta/llama-3.1-8b-instruct       | 109     | 174     | 5     | 1   | 0
    triton-trtllm-docs | triton | tensorrt_llm                     | -1      | -1      | 0     | 1   | 1
    """)
    void anEngineHasItsTokensAndItsQueue(
            String name,
            String engine,
            String model,
            long input,
            long output,
            long requests,
            long running,
            long waiting) {
        assertThat(VllmReading.in(capture(name))).singleElement().satisfies(reading -> {
            assertThat(List.of(reading.engine(), reading.model())).containsExactly(engine, model);
            assertThat(List.of(
                            reading.inputTokens().orElse(-1),
                            reading.outputTokens().orElse(-1),
                            reading.finishedRequests().values().stream().reduce(0L, Long::sum),
                            reading.runningRequests().orElseThrow(),
                            reading.waitingRequests().orElseThrow()))
                    .containsExactly(input, output, requests, running, waiting);
        });
    }
}
