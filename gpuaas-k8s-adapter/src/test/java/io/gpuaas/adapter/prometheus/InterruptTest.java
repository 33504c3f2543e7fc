package io.gpuaas.adapter.prometheus;

import static io.gpuaas.adapter.prometheus.RawServer.VALUES;
import static io.gpuaas.adapter.prometheus.RawServer.ask;
import static io.gpuaas.adapter.prometheus.RawServer.http;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.model.finding.SourceException;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The client would wait an hour, so a read that an interrupt does not stop runs into the test's limit. */
@Timeout(value = 2, unit = TimeUnit.MINUTES)
class InterruptTest {
    private static final String BEGUN = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n{\r\n";

    private static void assertStops(Runnable call, Semaphore isBlocked) throws Exception {
        FutureTask<Throwable> outcome = new FutureTask<>(() -> {
            Throwable failure = catchThrowable(call::run);
            assertThat(Thread.getAllStackTraces().keySet()).map(Thread::getName).doesNotContain("gpuaas-prometheus");
            assertThat(Thread.interrupted()).as("the interrupt is kept").isTrue();
            return failure;
        });
        Thread caller = new Thread(outcome);
        caller.start();
        isBlocked.acquire();
        caller.interrupt();
        assertThat(outcome.get()).isInstanceOf(SourceException.class).hasMessageContaining("interrupted");
    }

    @ParameterizedTest
    @CsvSource({
        "/label/, false, false",
        "/label/, true, false",
        "/read, false, false",
        "/read, true, false",
        "/label/, true, true",
        "/read, false, true",
        "/read, true, true"
    })
    void aSilentServerIsHungUpOnAndNoThreadIsLeft(String endpoint, boolean hasBegun, boolean hasOwnClient)
            throws Exception {
        String begun = BEGUN.replace("OK\r\n", "OK\r\nContent-Type: application/x-streamed-protobuf\r\n");
        String names = VALUES.replace("GPU-1", "DCGM_FI_PROF_SM_ACTIVE");
        try (RawServer server = new RawServer(
                request -> request.contains(endpoint) ? (hasBegun ? begun : "") + RawServer.STALL : http(200, names))) {
            Prometheus.Builder prometheus = Prometheus.builder(server.url()).timeout(Duration.ofHours(1));
            if (hasOwnClient) {
                prometheus.httpClient(HttpClient.newHttpClient());
            }

            assertStops(() -> Meter.standard().read(prometheus.build(), RawServer.DAY), server.stalls);

            server.hangUps.acquire();
        }
    }

    @Test
    void soIsASilentExporter() throws Exception {
        try (RawServer server = RawServer.answering(BEGUN + RawServer.STALL)) {
            assertStops(
                    () -> Scraper.builder().timeout(Duration.ofHours(1)).build().scrape(server.url()), server.stalls);
            server.hangUps.acquire();
        }
    }

    @Test
    void theWaitForARetryEndsToo() throws Exception {
        Semaphore isWaiting = new Semaphore(0);
        try (RawServer server = RawServer.answering(http(503, ""))) {
            assertStops(
                    () -> ask(Prometheus.builder(server.url()).sleeper(wait -> {
                        isWaiting.release();
                        new Semaphore(0).acquire();
                    })),
                    isWaiting);
            assertThat(server.requests).hasSize(1);
        }
    }
}
