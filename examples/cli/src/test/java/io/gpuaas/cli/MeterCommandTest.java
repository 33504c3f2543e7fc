package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.PrometheusServer;
import io.gpuaas.testbed.Series;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code meter} on a real Prometheus, which has a card on each of two nodes, held for three days. */
class MeterCommandTest {
    @TempDir
    Path folder;

    private static Series card(String node, Instant from, Duration length) {
        Series series = new Series(Map.of(
                "__name__",
                "DCGM_FI_PROF_SM_ACTIVE",
                "UUID",
                "GPU-" + node,
                "Hostname",
                node,
                "modelName",
                "H100",
                "pod",
                "p"));
        for (long minute = 0; minute < length.toMinutes(); minute += 2) {
            series.add(from.toEpochMilli() + minute * 60_000, Double.doubleToLongBits(0.5));
        }
        return series;
    }

    @Test
    void itSkipsOnlyWhatTheSameSourceFinishedAndShowsNoCredentials() throws Exception {
        Path books = folder.resolve("books");
        try (PrometheusServer server = PrometheusServer.start(folder.resolve("server"))) {
            for (int hour = -4; hour < 76; hour += 4) {
                Instant from = Instant.parse("2025-09-01T00:00:00Z").plus(Duration.ofHours(hour));
                server.write(List.of(card("a", from, Duration.ofHours(4)), card("b", from, Duration.ofHours(4))));
            }
            String source = " --tenant gpu --retries 1 --prometheus "
                    + server.url().replace("//", "//me:s3cret@") + " --from 2025-09-01 --to ";
            String meter = "meter --out " + books + source;

            assertThat(Run.of(meter + "2025-09-03 --match Hostname=a").err())
                    .contains("48 GPU-hours", "Wrote 2 files")
                    .doesNotContain("skipped");
            assertThat(Run.of(meter + "2025-09-04 --match Hostname=a").err())
                    .contains("skipped", "Wrote 1 file")
                    .doesNotContain("2025-09-01");
            assertThat(Run.of(meter + "2025-09-04 --match Hostname=a --again").err())
                    .contains("72 GPU-hours", "had to change")
                    .doesNotContain("skipped");
            for (String otherTenant :
                    List.of(meter + "2025-09-04 --header X-Org:b", meter.replace("//me:", "//you:") + "2025-09-04")) {
                assertThat(Run.of(otherTenant + " --match Hostname=a").err())
                        .contains("72 GPU-hours")
                        .doesNotContain("skipped");
            }
            assertThat(Run.of(meter + "2025-09-04 --match Hostname=b").err())
                    .contains("Wrote 3 files")
                    .doesNotContain("skipped");

            Path prices = Files.writeString(folder.resolve("prices.yaml"), "{currency: USD, default: 1}");
            Run bill = Run.of("bill --format json --prices " + prices + source + "2025-09-04");
            assertThat(bill.out() + bill.err()).contains("144").doesNotContain("s3cret");
            Run failed = Run.of("bill --match Hostname=c --prices " + prices + source + "2025-09-04");
            failed.assertFailed(1, server.url());
            assertThat(failed.err()).doesNotContain("s3cret");
        }
        assertThat(LedgerFiles.read(Window.parse("2025-09-01", "2025-09-04"), books)
                        .usage()
                        .allocated())
                .isEqualTo(GpuTime.ofHours(144));
    }
}
