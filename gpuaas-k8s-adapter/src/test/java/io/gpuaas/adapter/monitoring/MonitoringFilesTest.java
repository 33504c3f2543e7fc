package io.gpuaas.adapter.monitoring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import io.gpuaas.metrics.dialect.DcgmField;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.Translated;
import io.gpuaas.metrics.measure.Measure;
import io.gpuaas.metrics.measure.MeasureSettings;
import io.gpuaas.metrics.measure.Measures;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The shape of the files. What a real Prometheus makes of the rules and queries is tested in the testbed. */
class MonitoringFilesTest {
    private static final ObjectMapper YAML = new ObjectMapper(new YAMLFactory());
    private static final Measures MEASURES = Measures.standard();

    @Test
    void aPrometheusRuleWrapsTheRuleFileAndItsLabelsStayText() throws IOException {
        JsonNode resource = YAML.readTree(
                RuleFile.toResourceYaml(MEASURES, "123", "ops", Map.of("release", "true", "a.io/no", "1e3")));

        assertThat(resource.get("spec")).isEqualTo(YAML.readTree(RuleFile.toYaml(MEASURES)));
        assertThat(resource.get("kind").asText()).isEqualTo("PrometheusRule");
        assertThat(resource.get("metadata"))
                .hasToString(
                        "{\"name\":\"123\",\"namespace\":\"ops\",\"labels\":{\"a.io/no\":\"1e3\",\"release\":\"true\"}}");
        assertThatThrownBy(() -> RuleFile.toResourceYaml(MEASURES, "x\nkind: Secret", "", Map.of()))
                .hasMessageContaining("would refuse the name");
        assertThatThrownBy(() -> RuleFile.toResourceYaml(MEASURES, "x", "", Map.of("a", "b c")))
                .hasMessageContaining("label value");
    }

    @Test
    void noRuleRefersToOneThatComesLaterOrHasItsName() {
        Set<String> earlier = new HashSet<>();
        for (Measure<?> rule : MEASURES.recordingRules()) {
            assertThat(Pattern.compile("(gpuaas|platform):[\\w:]+")
                            .matcher(rule.promQl())
                            .results()
                            .map(MatchResult::group)
                            .toList())
                    .allMatch(earlier::contains);
            assertThat(earlier.add(rule.name())).as(rule.name()).isTrue();
        }
    }

    @Test
    void panelsHaveTheirOwnIdsAndPlacesAndTheTitleStaysText() throws IOException {
        JsonNode dashboard = new ObjectMapper().readTree(Dashboard.toJson("a\", \"uid\": \"b"));
        Set<List<Integer>> cells = new HashSet<>();

        assertThat(dashboard.get("title").asText()).isEqualTo("a\", \"uid\": \"b");
        assertThat(dashboard.get("panels")).map(panel -> panel.get("id")).doesNotHaveDuplicates();
        for (JsonNode place : dashboard.findValues("gridPos")) {
            for (int cell = 0; cell < place.get("w").asInt() * place.get("h").asInt(); cell++) {
                int x = place.get("x").asInt() + cell % place.get("w").asInt();
                assertThat(x < 24
                                && cells.add(List.of(
                                        x,
                                        place.get("y").asInt()
                                                + cell / place.get("w").asInt())))
                        .as("%s", place)
                        .isTrue();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"GPU_OPERATOR, /dcgmExporter, /dcgmExporter/config/data", "DCGM_EXPORTER, /kubernetes, /customMetrics"})
    void theValuesTurnOnEveryFieldAndOnlyOurLabels(ExporterValues.Chart chart, String pods, String counters)
            throws IOException {
        JsonNode values = YAML.readTree(ExporterValues.toYaml(
                MeasureSettings.builder().teamLabel("acme.io/team").build(), chart));
        List<String> rows = values.at(counters)
                .asText()
                .lines()
                .filter(line -> !line.startsWith("#"))
                .toList();
        List<Pattern> allowed = values.at(pods + "/podLabelAllowlistRegex")
                .valueStream()
                .map(regex -> Pattern.compile(regex.asText()))
                .toList();

        assertThat(values.at(pods + "/enablePodLabels").asBoolean()).isTrue();
        assertThat(rows).allMatch(row -> row.matches("DCGM_FI_\\w+, (gauge|counter|label), [^,\"]+"));
        assertThat(rows)
                .map(row -> row.substring(0, row.indexOf(',')))
                .containsAll(Stream.concat(
                                Stream.of(DcgmGauge.values()).map(DcgmGauge::names),
                                Stream.of(DcgmField.values()).map(DcgmField::names))
                        .map(names -> names.get(0))
                        .filter(name -> !Translated.includes(name))
                        .toList());
        assertThat(Stream.of(
                                "acme.io/team",
                                "acmexio/team",
                                "my-queue",
                                "pod-template-hash",
                                "kueue.x-k8s.io/local-queue-name")
                        .filter(key -> allowed.stream()
                                .anyMatch(regex -> regex.matcher(key).find())))
                .containsExactly("acme.io/team", "kueue.x-k8s.io/local-queue-name");
    }

    @ParameterizedTest
    @CsvSource({"KUBE_STATE_METRICS, ''", "KUBE_PROMETHEUS_STACK, /kube-state-metrics"})
    void kubeStateMetricsGetsTheKeysOfEveryScheduler(ExporterValues.Chart chart, String place) throws IOException {
        MeasureSettings settings = MeasureSettings.builder()
                .teamLabel("acme.io/team")
                .queueLabel("lane")
                .build();
        JsonNode values = YAML.readTree(ExporterValues.toYaml(settings, chart)).at(place);

        assertThat(values.get("metricLabelsAllowlist"))
                .map(JsonNode::asText)
                .containsExactly(
                        "nodes=[*]",
                        "namespaces=[acme.io/team]",
                        "pods=[acme.io/team,lane,runai-gpu-group,runai-gpu-group/*,kai.scheduler/queue,project]");
        assertThat(values.get("metricAnnotationsAllowList"))
                .map(JsonNode::asText)
                .containsExactly(
                        "nodes=[volcano.sh/node-vgpu-register,hami.io/node-nvidia-register]",
                        "pods=[gpu-fraction,gpu-memory,gpu-fraction-num-devices,run.ai/reserve_for_gpu_index,runai-allocated-gpus,"
                                + "runai-mig-device,volcano.sh/vgpu-ids-new,hami.io/vgpu-devices-allocated]");
        assertThat(ExporterValues.toYaml(settings, ExporterValues.Chart.GPU_OPERATOR))
                .containsPattern(
                        "(?m)^#.* " + chart.name().toLowerCase(Locale.ROOT).replace('_', '-'));
    }
}
