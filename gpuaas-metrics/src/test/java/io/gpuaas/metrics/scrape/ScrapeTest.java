package io.gpuaas.metrics.scrape;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.label.Labels;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ScrapeTest {
    private static final String CLEAN = "# TYPE a gauge\na{x=\"1\"} 1\na{x=\"2\"} 2.5\nb 3\n";

    private static List<Sample> parse(String text) {
        return Scrape.parse("page", text).samples();
    }

    private static Scrape read(byte[] bytes) throws IOException {
        return Scrape.read("page", new ByteArrayInputStream(bytes));
    }

    static Stream<byte[]> savedOtherwise() {
        return Stream.of(
                CLEAN.replace("\n", "\r\n").getBytes(UTF_8),
                CLEAN.replace("\n", "\r").getBytes(UTF_8),
                ("\uFEFF" + CLEAN).getBytes(UTF_8),
                ("\uFEFF" + CLEAN.replace("b 3", "\uFEFFb 3")).getBytes(UTF_8),
                CLEAN.strip().getBytes(UTF_8),
                CLEAN.replace("\n", " \n\n\t").getBytes(UTF_8),
                CLEAN.getBytes(StandardCharsets.UTF_16),
                ("\uFEFF" + CLEAN.replace("\n", "\r\n")).getBytes(StandardCharsets.UTF_16LE));
    }

    @ParameterizedTest
    @MethodSource("savedOtherwise")
    void aFileReadsTheSameHoweverItWasSaved(byte[] bytes) throws IOException {
        assertThat(read(bytes).samples())
                .containsExactly(
                        Sample.of("a", Labels.of("x", "1"), 1),
                        Sample.of("a", Labels.of("x", "2"), 2.5),
                        Sample.of("b", Labels.of(), 3));
    }

    @Test
    void timesAreMillisecondsInTextAndSecondsInOpenMetrics() {
        assertThat(parse("a 1 1700000000500").get(0).time()).contains(Instant.parse("2023-11-14T22:13:20.500Z"));
        assertThat(
                        parse(
                                "# UNIT a seconds\r\na_bucket{le=\"1\"} 4 1700000000.5 # {trace_id=\"x\"} 0.2 17\r\nb_total 2 # {} 1\r\n# EOF\r\n"))
                .extracting(Sample::value, Sample::time)
                .containsExactly(
                        tuple(4d, Optional.of(Instant.parse("2023-11-14T22:13:20.500Z"))), tuple(2d, Optional.empty()));
    }

    @Test
    void savedAnswersMayBeReorderedAndJoined() {
        String answer =
                "{'data': {'result': [{'value': [1.5, '7'], 'metric': {'x': '1', '__name__': 'a'}}]}, 'status': 'success'}\n";

        assertThat(parse(answer.replace('\'', '"').repeat(2)))
                .map(Sample::toString)
                .containsExactly("a{x=1} 7.0", "a{x=1} 7.0");
    }

    @Test
    void namesMayBeQuoted() {
        assertThat(parse("{\"gen_ai.tokens\", \"gen_ai.model\"=\"m\"} 7"))
                .containsExactly(Sample.of("gen_ai.tokens", Labels.of("gen_ai.model", "m"), 7));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a{x="1} 1           | a quote is not closed
            a{x=1} 1            | not in double quotes
            a{x="1" y="2"} 1    | a comma or } should follow the label x
            a{x="1",x="2"} 1    | the label x is there twice
            a{x="1"}            | the value is missing
            a{x="1"} 0,5        | '0,5' is no number
            a{x="1"} 5d         | '5d' is no number
            a{x="1"} 1 soon     | 'soon' follows the value
            a 1 2 b 3           | it goes on after its value
            a-b 1               | cannot hold '-'
            9a 1                | does not begin with a metric's name
            """)
    void aBrokenLineIsReportedWithItsNumber(String line, String problem) {
        assertThatThrownBy(() -> parse("# HELP\r\nok 1\r\n\r\n" + line + "\r\nok 2"))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("page: line 4: ", problem, line);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            <!DOCTYPE html><html><head><title>502 Bad Gateway</title> | an HTML page ("502 Bad Gateway")
            <html><body>Sign in</body></html>                         | an HTML page, not metrics
            `# only a comment`                                        | holds no samples
            GPU metrics of node 1                                     | If that is a title
            {"status":"error","error":"bad query"}                    | bad query
            {"status":"success","data":{"result":[{"metric":{},"value":[1,"2"]}]}}    | has no name
            {"status":"success","data":{"result":[{"metric":{},"values":[[1,"2"]]}]}} | instant query
            {"status":"success","data":{"result":[                    | cut short
            """)
    void whatIsNoScrapeIsNamedForWhatItIs(String text, String named) {
        assertThatThrownBy(() -> parse(text))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(named);
    }

    @Test
    void inputPastALimitIsRefused() {
        assertThatThrownBy(() -> read(new byte[(64 << 20) + 1])).hasMessageContaining("limit of 64 MiB");
        assertThatThrownBy(() -> parse(IntStream.range(0, 2000)
                        .mapToObj(i -> "l" + i + "=\"\"")
                        .collect(Collectors.joining(",", "a{", "} 1"))))
                .hasMessageContaining("limit of 1024 labels");
        assertThatThrownBy(() -> read(new byte[] {0x1f, (byte) 0x8b, 8})).hasMessageContaining("compressed");
    }

    @Test
    void eachServerInAScrapeHasItsOwnTokensAndRestarts() {
        String page = """
                vllm:generation_tokens_total{pod="a",WorkerId="1",job="x"} %1$s
                vllm:generation_tokens_total{pod="a",WorkerId="1",job="y"} %1$s
                vllm:generation_tokens_total{pod="a",WorkerId="2"} %1$s
                vllm:generation_tokens_total{pod="b"} %1$s
                process_start_time_seconds{pod="a"} 1
                process_start_time_seconds{pod="b"} %1$s
                """;
        List<VllmReading> before = VllmReading.in(Scrape.parse("before", page.formatted(1000)));
        List<VllmReading> after = VllmReading.in(Scrape.parse("after", page.formatted(1100)));

        assertThat(after.get(0).since(before.get(0)).outputTokens()).hasValue(200);
        assertThat(after.get(1).since(before.get(1)).outputTokens()).hasValue(1100);
        assertThatThrownBy(() -> after.get(0).since(before.get(1))).hasMessageContaining("not of one model and server");
    }

    @Test
    void interTokenLatencyCountsOnceUnderAnOldAndANewName() {
        String buckets = """
                vllm:%1$s_seconds_bucket{engine="%2$s",le="0.1"} %3$s
                vllm:%1$s_seconds_bucket{engine="%2$s",le="0.2"} 10
                vllm:%1$s_seconds_bucket{engine="%2$s",le="+Inf"} 10
                """;
        String page = buckets.formatted("inter_token_latency", 0, 10)
                + buckets.formatted("time_per_output_token", 0, 10)
                + buckets.formatted("time_per_output_token", 1, 0);

        assertThat(VllmReading.in(Scrape.parse("page", page)).get(0).interTokenLatency(0.75))
                .hasValueCloseTo(0.15, within(1e-12));
    }

    @Test
    void aRestartedServerCountsFromZero() {
        Function<String, VllmReading> read =
                text -> VllmReading.in(Scrape.parse("page", text)).get(0);
        String tokens = "vllm:generation_tokens_total{model_name=\"m\",engine=\"%s\"} %s\n";
        VllmReading earlier = read.apply(tokens.formatted(0, 100) + tokens.formatted(1, 50));

        assertThat(read.apply(tokens.formatted(0, 130) + tokens.formatted(1, 60))
                        .since(earlier)
                        .outputTokens())
                .hasValue(40);
        assertThat(read.apply(tokens.formatted(0, 130) + tokens.formatted(1, 5))
                        .since(earlier)
                        .outputTokens())
                .hasValue(135);
    }
}
