package io.gpuaas.testbed.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.adapter.prometheus.AwsSigV4;
import io.gpuaas.adapter.prometheus.Prometheus;
import io.gpuaas.adapter.prometheus.RequestSigner;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.Cluster;
import io.gpuaas.testbed.LocalStore;
import io.gpuaas.testbed.PrometheusServer;
import io.gpuaas.testbed.Series;
import io.gpuaas.testbed.support.Bills;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.AwsSessionCredentialsIdentity;
import software.amazon.awssdk.identity.spi.IdentityProvider;
import software.amazon.awssdk.identity.spi.ResolveIdentityRequest;

/** One cluster's bill through stand-ins for the managed stores and for Thanos. */
class ManagedStoresTest {
    private static final Cluster CLUSTER = Cluster.of(3, Set.of(), 1, Duration.ofHours(3), 2, 2);
    private static final Window DAY = Bills.windowOf(CLUSTER);
    private static PrometheusServer real;
    private static PrometheusServer folded;

    @TempDir
    static Path folder;

    @BeforeAll
    static void fill() throws Exception {
        real = PrometheusServer.start(folder.resolve("real"));
        folded = PrometheusServer.start(folder.resolve("folded"));
        CLUSTER.emitJoined(batch -> {
            real.write(batch);
            folded.write(batch.stream().map(ManagedStoresTest::inLowerCase).toList());
        });
    }

    private static Series inLowerCase(Series series) {
        Series copy = new Series(series.labels().entrySet().stream()
                .collect(Collectors.toMap(
                        it -> it.getKey().toLowerCase(Locale.ROOT),
                        it -> it.getValue().toLowerCase(Locale.ROOT))));
        IntStream.range(0, series.size()).forEach(i -> copy.add(series.time(i), series.valueBits(i)));
        return copy;
    }

    @AfterAll
    static void stop() {
        Stream.of(real, folded).filter(Objects::nonNull).forEach(PrometheusServer::close);
    }

    private static Ledger read(
            LocalStore behind, ManagedStore.Behaviour behaviour, UnaryOperator<Prometheus.Builder> settings)
            throws IOException {
        try (ManagedStore store = new ManagedStore(behind.url(), behaviour)) {
            return Meter.standard()
                    .read(
                            settings.apply(Prometheus.builder(store.url()).retries(1, Duration.ZERO))
                                    .build(),
                            DAY);
        }
    }

    private static void assertRight(Ledger ledger) {
        assertThat(Statement.of(ledger, Bills.RATES, "team").lines().stream()
                        .collect(Collectors.toMap(
                                it -> it.key().get("team").orElse(""),
                                it -> it.cost().amount())))
                .isEqualTo(CLUSTER.trueJoinedCosts());
        assertThat(ledger.usage().capacity()).contains(GpuTime.ofHours(96));
        assertThat(ledger.by("card")).hasSize(4);
        assertThat(ledger.usage().utilization()).isPresent();
    }

    @Test
    void googleIsReadWithATokenThatChangesForEachRequest() throws IOException {
        AtomicInteger issued = new AtomicInteger();
        Set<String> used = ConcurrentHashMap.newKeySet();
        assertRight(read(
                real,
                (request, prometheus) -> used.add(String.valueOf(
                                request.exchange().getRequestHeaders().getFirst("Authorization")))
                        ? ManagedStore.GOOGLE.answer(request, prometheus)
                        : ManagedStore.Answer.error(401, "expired"),
                it -> it.bearerToken(() -> "token-" + issued.incrementAndGet())));
    }

    @Test
    void onlyGoogleIsTakenToRebaseCounters() throws IOException {
        for (ManagedStore.Behaviour behaviour : List.of(ManagedStore.GOOGLE, ManagedStore.azure())) {
            try (ManagedStore store = new ManagedStore(real.url(), behaviour);
                    SampleReader reader = Prometheus.at(store.url()).open()) {
                reader.labelValues(Selector.NAME_LABEL, List.of(Selector.of("up")), DAY);
                assertThat(reader.rebasesCounters()).isEqualTo(behaviour.equals(ManagedStore.GOOGLE));
            }
        }
    }

    @Test
    void aRenewedTokenThatTheServerRepeatsIsHidden() {
        assertThatThrownBy(() -> read(
                        real,
                        (request, prometheus) -> ManagedStore.Answer.error(
                                401,
                                "bad " + request.exchange().getRequestHeaders().getFirst("Authorization")),
                        it -> it.bearerToken(() -> "renewed-secret")))
                .hasMessageContaining("HTTP 401")
                .hasMessageNotContaining("renewed-secret");
    }

    @Test
    void azuresChangingCaseMakesNoSecondCardOrTeam() throws IOException {
        assertRight(read(folded, ManagedStore.azure(), it -> it));
    }

    @Test
    void amazonAcceptsEverySignature() throws IOException {
        RequestSigner signer = AwsSigV4.of("eu-west-1", new IdentityProvider<AwsCredentialsIdentity>() {
            @Override
            public Class<AwsCredentialsIdentity> identityType() {
                return AwsCredentialsIdentity.class;
            }

            @Override
            public CompletableFuture<AwsCredentialsIdentity> resolveIdentity(ResolveIdentityRequest request) {
                return CompletableFuture.completedFuture(
                        AwsSessionCredentialsIdentity.create("AKID", "secret-key", "session-token"));
            }
        });
        ManagedStore.Behaviour amazon = (request, prometheus) -> SigV4Check.isValid(request, "secret-key", "eu-west-1")
                ? ManagedStore.withQueriesOnly(request, prometheus)
                : ManagedStore.Answer.error(403, "no valid signature");
        assertRight(read(real, amazon, it -> it.signer(signer)));
        assertThatThrownBy(() -> read(real, amazon, it -> it)).hasMessageContaining("HTTP 403");
    }

    @Test
    void aStoreThatIgnoresSelectorsOnLabelValuesHasTheSameFleet() throws IOException {
        assertRight(read(
                real,
                (request, prometheus) -> {
                    request.parameters().remove("match[]");
                    return ManagedStore.withQueriesOnly(request, prometheus);
                },
                it -> it));
    }

    @Test
    void anOutageBehindThanosIsRetriedAndNotHalved() {
        Set<String> queries = ConcurrentHashMap.newKeySet();
        assertThatThrownBy(() -> read(
                        real,
                        (request, prometheus) -> {
                            if (!request.endpoint().equals("query")) {
                                return ManagedStore.withQueriesOnly(request, prometheus);
                            }
                            queries.add(request.get("query"));
                            return ManagedStore.Answer.error(
                                    422,
                                    "expanding series: proxy Series(): rpc error: code = Unavailable desc = connection refused");
                        },
                        it -> it.parallelism(1)))
                .isInstanceOf(SourceException.class)
                .hasMessageContaining("Try again when it is healthy");
        assertThat(queries).hasSizeLessThan(4);
    }

    private static ManagedStore.Behaviour thanos(String stores) {
        return (request, prometheus) -> request.endpoint().equals("stores")
                ? new ManagedStore.Answer(200, "{\"status\":\"success\",\"data\":{" + stores + "}}")
                : ManagedStore.withQueriesOnly(request, prometheus);
    }

    @Test
    void aStoreThatThanosLeavesOutFailsTheBillOnlyForItsTime() throws IOException {
        String down =
                "\"store\":[{\"name\":\"gateway:10901\",\"lastError\":\"refused\",\"minTime\":1,\"maxTime\":%d}],\"sidecar\":[{\"name\":\"sidecar\",\"lastError\":null,\"minTime\":1,\"maxTime\":9223372036854775807}]";
        assertRight(read(real, thanos(down.replace("%d", "1000")), it -> it));
        assertThatThrownBy(() ->
                        read(real, thanos(down.replace("%d", "" + DAY.end().toEpochMilli())), it -> it))
                .hasMessageContaining("gateway:10901")
                .hasMessageContaining("is down");
        assertThatThrownBy(() -> read(real, thanos(""), it -> it)).hasMessageContaining("no store behind it");
    }

    @Test
    void aHostsExecutorIsUsedEvenIfItsOnlyThreadIsTheCaller() throws Exception {
        ExecutorService one = Executors.newSingleThreadExecutor();
        AtomicInteger tasks = new AtomicInteger();
        try {
            Prometheus source = Prometheus.builder(real.url())
                    .executor(task -> {
                        tasks.incrementAndGet();
                        one.execute(task);
                    })
                    .build();
            assertRight(Meter.standard().read(source, DAY));
            assertThat(tasks).hasPositiveValue();
            assertRight(one.submit(() -> Meter.standard().read(source, DAY)).get(1, TimeUnit.MINUTES));
            assertThat(one.submit(Thread::interrupted).get()).isFalse();
        } finally {
            one.shutdownNow();
        }
    }

    @Test
    void severalServersMakeOneBill() throws Exception {
        Cluster other = Cluster.of(4, Set.of(), 1, Duration.ofHours(3), 1, 2);
        try (PrometheusServer west = PrometheusServer.start(folder.resolve("west"))) {
            other.emit(west::write);
            Ledger both = Meter.standard()
                    .read(Map.of("east", Prometheus.at(real.url()), "west", Prometheus.at(west.url())), DAY);
            assertRight(both.where("cluster", "east"));
            Bills.assertRightToTheCent(
                    Statement.of(both.where("cluster", "west"), Bills.RATES, "team"), other.trueBill());
        }
        assertThatThrownBy(() -> Meter.standard()
                        .read(Map.of("a", Prometheus.at(real.url()), "b", Prometheus.at(real.url())), DAY))
                .hasMessageContaining("twice");
    }
}
