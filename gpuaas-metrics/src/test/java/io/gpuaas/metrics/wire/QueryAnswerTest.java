package io.gpuaas.metrics.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.model.time.Window;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryAnswerTest {
    private static final String WHOLE = """
            {"status":"success","data":{"resultType":"matrix","result":[{"metric":{"pod":"é"},"values":
            [[0.999,"9"],[1,"0.5"],[1.001,"+Inf"],[2.5,"NaN"],[2.999,"1e-07"],[3,"9"]]}]}}""";

    private static List<String> read(String json) throws IOException {
        List<String> samples = new ArrayList<>();
        QueryAnswer.rawSamples(
                new ByteArrayInputStream(json.getBytes(UTF_8)),
                Window.of(Instant.ofEpochSecond(1), Instant.ofEpochSecond(3)),
                /* nanIsStale= */ false,
                (labels, times, values, count) -> IntStream.range(0, count)
                        .forEach(i -> samples.add(labels.get("pod") + " " + times[i] + " " + values[i])));
        return samples;
    }

    @Test
    void keepsTheWindowsStartAndNotItsEnd() throws IOException {
        assertThat(read(WHOLE)).containsExactly("é 1000 0.5", "é 1001 Infinity", "é 2500 NaN", "é 2999 1.0E-7");
    }

    @Test
    void anAnswerCutAnywhereIsRefused() {
        for (int length = 0; length < WHOLE.length(); length++) {
            String cut = WHOLE.substring(0, length);
            assertThatThrownBy(() -> read(cut), cut).isInstanceOf(IOException.class);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"status":"success","data":{"result":[]},"warnings":["store 2 is down"]} | may be partial, as it warns: store 2 is down
            {"status":"success","isPartial":true,"data":{"result":[]}}               | may be partial
            {"status":"error","error":"query timed out"}                             | query timed out
            {"status":"success"}                                                     | holds no data
            {"status":"success","data":{"result":[{"metric":{},"value":[1,"1"]}]}}   | raw samples
            <html>                                                                   | not JSON
            """)
    void refusesAnAnswerThatMayBeShort(String json, String cause) {
        assertThatThrownBy(() -> read(json)).isInstanceOf(IOException.class).hasMessageContaining(cause);
    }

    @Test
    void refusesDeepNesting() {
        assertThatThrownBy(() -> read("{\"x\":" + "[".repeat(100_000))).hasMessageContaining("nesting depth");
    }
}
