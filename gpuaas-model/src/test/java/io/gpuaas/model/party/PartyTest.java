package io.gpuaas.model.party;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.model.label.Labels;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PartyTest {
    @Test
    void queuesOfOneNameInTwoNamespacesDiffer() {
        Owner owner = Owner.pod("ads", "train-0").withQueue(Queue.of("ads", "main"));

        assertThat(owner.queue())
                .contains(Queue.parse("ads/main"))
                .isNotEqualTo(Optional.of(Queue.of("search", "main")));
    }

    @Test
    void anEmptyLabelIsNoLabel() {
        assertThat(Owner.team("ads").withLabel("team", "").label("team")).isEmpty();
        assertThat(Labels.of("b", "2", "c", "", "a", "1")).isEqualTo(Labels.of("a", "1", "b", "2"));
    }

    @Test
    void aRequestMeetsAnSloOnlyWithinBothLimits() {
        Slo slo = Slo.of(Duration.ofSeconds(2), Duration.ofMillis(50));

        assertThat(slo.isMetBy(Duration.ofSeconds(2), Duration.ofMillis(50))).isTrue();
        assertThat(slo.isMetBy(Duration.ofSeconds(1), Duration.ofMillis(51))).isFalse();
        assertThat(slo.isMetBy(Duration.ofSeconds(3), Duration.ofMillis(10))).isFalse();
    }
}
