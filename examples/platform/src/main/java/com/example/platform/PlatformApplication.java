package com.example.platform;

import com.zaxxer.hikari.HikariDataSource;
import io.gpuaas.adapter.jdbc.JdbcStore;
import io.gpuaas.adapter.prometheus.Prometheus;
import io.gpuaas.cli.demo.ReferenceMonth;
import io.gpuaas.cost.micrometer.GpuMetrics;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.model.store.FolderStore;
import io.gpuaas.model.store.Store;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Objects;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableScheduling;

/** Gives gpuaas the host's database, clock and registry. */
@SpringBootApplication
@EnableScheduling
@EnableConfigurationProperties(BillingSettings.class)
public class PlatformApplication {
    public static void main(String[] args) {
        SpringApplication.run(PlatformApplication.class, args);
    }

    /** The demo's clock stands just after its month. */
    @Bean
    Clock clock(BillingSettings settings) {
        return settings.prometheus() == null
                ? Clock.fixed(ReferenceMonth.WINDOW.end().plus(Duration.ofHours(6)), ZoneOffset.UTC)
                : Clock.systemUTC();
    }

    @Bean
    SampleSource samples(BillingSettings settings, Clock clock, MeterRegistry registry) {
        return settings.prometheus() == null
                ? new ReferenceMonth()
                : Prometheus.builder(settings.prometheus())
                        .clock(clock)
                        .meterRegistry(registry)
                        .build();
    }

    /** Real GPUs never get the demo's prices. */
    @Bean
    RateCard rates(BillingSettings settings) {
        return settings.prices() == null && settings.prometheus() == null
                ? ReferenceMonth.RATES
                : RateCard.read(Path.of(Objects.requireNonNull(settings.prices(), "Set billing.prices")));
    }

    @Bean
    @ConditionalOnProperty("billing.database")
    HikariDataSource dataSource(BillingSettings settings) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(settings.database());
        return pool;
    }

    /** Real books never go into a temporary folder. */
    @Bean
    Store store(BillingSettings settings, Optional<DataSource> database) throws IOException {
        if (database.isEmpty() && settings.prometheus() == null) {
            return FolderStore.at(Files.createTempDirectory("gpuaas-demo"));
        }
        return JdbcStore.of(database.orElseThrow(() -> new IllegalStateException("Set billing.database")));
    }

    /** Spring binds it to the registry. */
    @Bean
    GpuMetrics gauges() {
        return GpuMetrics.standard();
    }
}
