package com.example.platform;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.adapter.jdbc.JdbcStore;
import io.gpuaas.cost.books.StatementFolder;
import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.PostgresServer;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** Runs the service, on whichever Spring Boot {@code -Dboot.version} names. */
@Timeout(value = 3, unit = TimeUnit.MINUTES)
class PlatformTest {
    private static ConfigurableApplicationContext start(String... settings) {
        return SpringApplication.run(
                PlatformApplication.class,
                Stream.concat(Stream.of("--server.port=0", "--logging.level.root=warn"), Stream.of(settings))
                        .toArray(String[]::new));
    }

    private static String get(ConfigurableApplicationContext service, String path, String tenant, String awaited)
            throws Exception {
        URI uri = URI.create("http://127.0.0.1:" + service.getEnvironment().getProperty("local.server.port") + path);
        HttpClient client = HttpClient.newHttpClient();
        for (; ; Thread.sleep(200)) {
            HttpResponse<String> answer = client.send(
                    HttpRequest.newBuilder(uri).header("X-Tenant", tenant).build(),
                    HttpResponse.BodyHandlers.ofString());
            assertThat(answer.statusCode()).as(answer.body()).isIn(200, 404);
            if (answer.body().contains(awaited)) {
                return answer.body();
            }
        }
    }

    private static void assertServes(ConfigurableApplicationContext service) throws Exception {
        assertThat(get(service, "/statements/2026-09", "dev", "statement-2026-09"))
                .contains("\"total\":12500.00,")
                .doesNotContain("serving", "training");
        assertThat(get(service, "/statements/2026-09", "new", "statement-2026-09"))
                .contains("\"total\":0.00,\"lines\":[]");
        assertThat(get(service, "/actuator/prometheus", "none", "team=\"dev\"")).contains("gpuaas_");
    }

    @Test
    void twoReplicasKeepOneSetOfBooksInPostgres() throws Exception {
        try (PostgresServer postgres = PostgresServer.start()) {
            String database = "--billing.database=" + postgres.newSchema();
            try (ConfigurableApplicationContext first = start(database);
                    ConfigurableApplicationContext second = start(database)) {
                assertServes(first);
                assertServes(second);
                assertThat(StatementFolder.at(second.getBean(JdbcStore.class)).read(Window.month("2026-09")))
                        .hasSize(1);
            }
        }
    }

    @Test
    void theDemoNeedsNoDatabaseAndLeavesNoThread() throws Exception {
        try (ConfigurableApplicationContext service = start()) {
            assertServes(service);
        }
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(it -> it.getName().startsWith("gpuaas"));
    }

    @Test
    void noClassIsInTwoJars() throws IOException {
        Map<String, String> jars = new HashMap<>();
        for (String path : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (path.endsWith(".jar")) {
                try (JarFile jar = new JarFile(path)) {
                    jar.stream()
                            .map(JarEntry::getName)
                            .filter(name -> name.endsWith(".class") && !name.endsWith("-info.class"))
                            .forEach(name -> assertThat(jars.put(name, path))
                                    .as("%s in %s", name, path)
                                    .isNull());
                }
            }
        }
        assertThat(jars)
                .containsKeys("com/google/protobuf/Descriptors.class", "io/gpuaas/allocation/ledger/Ledger.class");
    }
}
