package io.gpuaas.model.party;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.model.label.Labels;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PartyTest {
    @Test
    void queuesOfOneNameInTwoNamespacesDiffer() {
        Owner owner = Owner.pod("ads", "train-0").withLabel("queue", "ads/main");

        assertThat(owner.queue())
                .contains(Queue.parse("ads/main"))
                .isNotEqualTo(Optional.of(Queue.of("search", "main")));
    }

    @Test
    void anEmptyLabelIsNoLabel() {
        assertThat(Owner.team("ads").withLabel("team", "").label("team")).isEmpty();
        assertThat(Labels.of("b", "2", "c", "", "a", "1")).isEqualTo(Labels.of("a", "1", "b", "2"));
    }
}
