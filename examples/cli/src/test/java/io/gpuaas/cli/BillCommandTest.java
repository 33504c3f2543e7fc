package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.gpuaas.testbed.Cluster;
import io.gpuaas.testbed.LocalStore;
import io.gpuaas.testbed.PrometheusServer;
import io.gpuaas.testbed.Trap;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BillCommandTest {
    @TempDir
    Path folder;

    private Run bill(String url, String flags) throws IOException {
        Path prices = Files.writeString(folder.resolve("prices.yaml"), Cluster.rateCard());
        return Run.of("bill --prometheus " + url + " --prices " + prices + " " + flags);
    }

    private static String closedPort() throws IOException {
        return "http://127.0.0.1:" + LocalStore.freePort();
    }

    @Test
    void billsARealPrometheus() throws Exception {
        Cluster cluster = Cluster.small(3, Set.of(Trap.MIG, Trap.OUTAGES, Trap.EXPORTED_LABELS));
        try (PrometheusServer server = PrometheusServer.start(folder)) {
            cluster.emit(server::write);

            Run run = bill(server.url(), "--from 2025-09-01 --to 2025-09-04 --by team --format json");
            Map<String, BigDecimal> costs = new HashMap<>();
            run.json()
                    .get("lines")
                    .forEach(line -> costs.put(
                            line.at("/key/team").asText(""), line.get("cost").decimalValue()));

            assertThat(run.exitCode()).isZero();
            assertThat(costs).hasSameSizeAs(cluster.trueBill().lines());
            cluster.trueBill()
                    .lines()
                    .forEach((team, line) -> assertThat(costs.get(team)).isEqualByComparingTo(line.cost()));
            assertThat(run.err()).contains("SCRAPE_GAP");
            assertThat(bill(
                                    server.url(),
                                    "--from 2025-09-01T05:30 --to 2025-09-04T05:30 --zone asia/kolkata --format json --read range")
                            .json()
                            .at("/totals/capacityGpuHours"))
                    .isEqualTo(run.json().at("/totals/capacityGpuHours"));
            bill(server.url(), "--month 2025-09").assertFailed(1, "samples end at", "--allow-partial");
            assertThat(bill(server.url(), "--month 2025-09 --allow-partial").err())
                    .contains("PARTIAL_SOURCE");
        }
    }

    @Test
    void anUnreachableServerIsAFailedSource() throws IOException {
        bill(closedPort(), "--month 2026-09").assertFailed(1, "Cannot reach");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --from 2026-09-01                           | both --from and --to
            --month 2026-09 --to 2026-09-05             | either --month
            --month September                           | is no month
            --from 2026-09-02 --to 2026-09-01           | is empty
            --month 2026-09 --zone Mars                 | is no time zone
            --month 2026-09 --format xml                | --format
            --month 2026-09 --max-gap 5                 | is no duration
            --month 2026-09 --max-gap 2d                | cannot be over the longest silence
            --month 2026-09 --match prod                | is no label matcher
            --month 2026-09 --header X                  | Write --header as
            --month 2026-09 --mig-slices A30=four       | Write --mig-slices as
            --month 2026-09 --exporter-pod (            | is no regular expression
            --month 2026-09 --token-file none           | there is no such file
            --month 2026-09 --colour                    | Unknown option
            """)
    void aWrongCallIsRefusedBeforeTheServerIsAsked(String flags, String message) throws IOException {
        bill(closedPort(), flags).assertFailed(2, message);
    }

    @Test
    void aWrongRateCardIsRefusedWithAllItsFaults() throws IOException {
        Path prices = Files.writeString(folder.resolve("wrong.yaml"), "currency: USD\ndefault: free\ntax: 1\n");

        Run.of("bill --month 2026-09 --prometheus " + closedPort() + " --prices " + prices)
                .assertFailed(2, "wrong.yaml:2:1: default", "wrong.yaml:3:1: tax: unknown key");
    }

    @Test
    void secretsComeFromFiles() throws IOException {
        List<String> sent = new CopyOnWriteArrayList<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            sent.add(exchange.getRequestHeaders().getFirst("Authorization") + " "
                    + exchange.getRequestHeaders().getFirst("Tenant"));
            exchange.sendResponseHeaders(403, -1);
        });
        server.start();
        String url = "http://127.0.0.1:" + server.getAddress().getPort();
        Path secret = Files.writeString(folder.resolve("secret"), "Aladdin:open sesame\r\n");
        try {
            bill(url, "--month 2026-09 --header Tenant:a --token-file " + secret)
                    .assertFailed(1, "HTTP 403");
            bill(url, "--month 2026-09 --header Tenant:b --basic-auth-file " + secret)
                    .assertFailed(1, "HTTP 403");
        } finally {
            server.stop(0);
        }

        assertThat(sent).containsExactly("Bearer Aladdin:open sesame a", "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ== b");
    }

    @Test
    void withNoCommandItNamesThem() {
        Run.of("").assertFailed(2, "bill", "demo");
    }
}
