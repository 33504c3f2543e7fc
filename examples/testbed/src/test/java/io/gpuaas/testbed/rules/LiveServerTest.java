package io.gpuaas.testbed.rules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import io.gpuaas.adapter.monitoring.Dashboard;
import io.gpuaas.adapter.monitoring.RuleFile;
import io.gpuaas.adapter.prometheus.Prometheus;
import io.gpuaas.adapter.prometheus.Scraper;
import io.gpuaas.allocation.live.Checkup;
import io.gpuaas.allocation.live.Doctor;
import io.gpuaas.allocation.live.Layer;
import io.gpuaas.metrics.measure.Calculator;
import io.gpuaas.metrics.measure.Measure;
import io.gpuaas.metrics.measure.MeasureSettings;
import io.gpuaas.metrics.measure.Measures;
import io.gpuaas.metrics.measure.PrometheusVersion;
import io.gpuaas.metrics.scrape.Sample;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.Needs;
import io.gpuaas.testbed.PrometheusServer;
import io.gpuaas.testbed.makes.MixedFleet;
import io.gpuaas.testbed.support.Feed;
import io.gpuaas.testbed.support.GpuFeed;
import io.gpuaas.testbed.support.ServingFeed;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real Prometheus that has loaded the rule file and is evaluating it, with an hour of a test cluster up to now. */
class LiveServerTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final String AWKWARD_PAGE = """
            # HELP page_total Braces { and "quotes" in help\\n
            # TYPE page_total counter
            page_total{path="a\\\\b",said="\\"hi\\", {x} # y",lines="1\\n2",kept="c:\\d",empty=""} 1e3

            page_total { path = "\u00e9" , } \t -0.5
            page_total{path="inf"} +Inf
            page_total{path="nan"} NaN
            page_total .25
            """;

    private static PrometheusServer server;
    private static HttpServer exporter;
    private static Instant started;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException, InterruptedException {
        Needs.program("prometheus");
        exporter = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        exporter.createContext("/metrics", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(AWKWARD_PAGE.getBytes(UTF_8));
            exchange.close();
        });
        exporter.start();
        Files.writeString(
                folder.resolve("rules.yaml"),
                RuleFile.toYaml(Measures.of(MeasureSettings.builder()
                        .interval(Duration.ofSeconds(1))
                        .build())));
        String configuration =
                "rule_files: [rules.yaml]\nscrape_configs: [{job_name: page, scrape_interval: 1s, static_configs: [{targets: ['127.0.0.1:"
                        + exporter.getAddress().getPort() + "']}]}]";
        server = PrometheusServer.start(folder, configuration, "", "15d");
        started = Instant.now().truncatedTo(ChronoUnit.MINUTES);
        Window hour = Window.of(started.minus(Duration.ofHours(1)), started.plus(Duration.ofMinutes(6)));
        Feed feed = ServingFeed.addTo(GpuFeed.addTo(new Feed(11, hour, 30_000, false, true)));
        feed.gauge(
                "DCGM_FI_DEV_XID_ERRORS",
                Map.of("UUID", "GPU-node-0-0", "err_code", "119"),
                started.minusSeconds(60).toEpochMilli(),
                feed.end,
                () -> 119);
        server.write(feed.series());
        server.write(new MixedFleet(11, started.minus(Duration.ofMinutes(20)), 26, true).series());
        started = Instant.now();
    }

    @AfterAll
    static void stop() {
        if (exporter != null) {
            exporter.stop(0);
        }
        if (server != null) {
            server.close();
        }
    }

    private static Map<Labels, Double> awaitData(String query) throws InterruptedException {
        while (true) {
            Map<Labels, Double> series = Answers.at(server, query, Instant.now());
            if (!series.isEmpty() || Instant.now().isAfter(started.plus(PATIENCE))) {
                return series;
            }
            Thread.sleep(100);
        }
    }

    @Test
    void everyDashboardQueryParsesAndReturnsData() throws IOException, InterruptedException {
        JsonNode dashboard = new ObjectMapper().readTree(Dashboard.toJson("test"));
        List<String> queries = new ArrayList<>(dashboard.findValuesAsText("expr"));
        for (JsonNode variable : dashboard.at("/templating/list")) {
            if (variable.get("type").asText().equals("query")) {
                queries.add(variable.get("query")
                        .asText()
                        .replaceFirst("label_values\\((.*), (\\w+)\\)", "$1 unless on ($2) vector(1)"));
            }
        }
        assertThat(queries).hasSizeGreaterThan(25);
        for (String query : queries) {
            assertThat(awaitData(query.replaceAll("\\$(namespace|pod)", ".*")))
                    .as(() -> query + " "
                            + Stream.of(server.get("/api/v1/rules").split(","))
                                    .filter(it -> it.contains("lastError"))
                                    .toList())
                    .isNotEmpty();
        }
        assertThat(new ObjectMapper().readTree(server.get("/api/v1/rules")).findValuesAsText("health"))
                .isNotEmpty()
                .doesNotContain("err");
    }

    @Test
    void javaGivesWhatTheServerRecordedAtTheSameInstant() throws InterruptedException {
        String last = "platform:gateway_output_tokens:increase1h";
        // The first evaluation with data may have begun before all of it was written.
        double seconds = awaitData("timestamp(" + last + ") > " + (started.getEpochSecond() + 2))
                .values()
                .iterator()
                .next();
        Instant time = Instant.ofEpochMilli(Math.round(seconds * 1000));
        Calculator calculator = Calculator.of(Prometheus.at(server.url())).withVersion(PrometheusVersion.V2_42);
        for (Measure<Map<Labels, Double>> rule : Measures.standard().recordingRules()) {
            Answers.assertSame(rule.name(), calculator.at(rule, time), Answers.at(server, rule.name(), time));
        }
    }

    @Test
    void ourParserReadsAnAwkwardPageAsPrometheusDoes() throws InterruptedException {
        Map<Labels, Double> ours =
                Scraper.standard()
                        .scrape("http://127.0.0.1:" + exporter.getAddress().getPort())
                        .samples()
                        .stream()
                        .collect(Collectors.toMap(Sample::labels, Sample::value));
        assertThat(ours).hasSize(5).isEqualTo(awaitData("sum without (job, instance) (page_total)"));
    }

    @Test
    void theDoctorFindsAllFourLayersAndTheDefaultRetention() {
        Checkup checkup = Doctor.standard().examine(Prometheus.at(server.url()));
        assertThat(checkup.layers()).containsExactly(Layer.values());
        assertThat(checkup.findings().stream().filter(it -> it.code() == Finding.Code.SHORT_RETENTION))
                .singleElement()
                .satisfies(finding -> assertThat(finding.message()).contains("The retention is 15 days"));
        assertThat(checkup.isFitToBill()).isFalse();
    }
}
