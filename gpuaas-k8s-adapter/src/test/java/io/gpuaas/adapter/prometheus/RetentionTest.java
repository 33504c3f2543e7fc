package io.gpuaas.adapter.prometheus;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetentionTest {
    @ParameterizedTest
    @CsvSource({"15d, PT360H", "1y2w, P379D", "1d12h, PT36H", "10d or 50GiB, P10D", "90d or 50GiB,", "50GiB,", "'',"})
    void aLimitOnSizeLeavesALongRetentionUnknown(String said, Duration known) {
        assertThat(Retention.parse(said)).isEqualTo(Optional.ofNullable(known));
    }
}
