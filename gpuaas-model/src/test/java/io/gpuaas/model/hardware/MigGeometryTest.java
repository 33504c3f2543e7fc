package io.gpuaas.model.hardware;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MigGeometryTest {
    @ParameterizedTest
    @CsvSource({
        "NVIDIA A100-SXM4-40GB, 1g.10gb, 1/7, 2",
        "NVIDIA A100 80GB PCIe, 1g.10gb, 1/7, 1",
        "NVIDIA-H100-80GB-HBM3, 3g.40gb, 3/7, 4",
        "NVIDIA H100 PCIe, 1g.10gb+me, 1/7, 1",
        "NVIDIA H100 NVL, 1g.24gb, 1/7, 2",
        "NVIDIA RTX PRO 6000 Blackwell Server Edition, 1g.24gb, 1/4, 1",
        "NVIDIA H200, nvidia.com/mig-1g.35gb, 1/7, 2",
        "NVIDIA GB300, 1G.35GB, 1/7, 1",
        "NVIDIA A30, 2g.12gb, 1/2, 2",
        "NVIDIA B200, 7g.180gb, 1, 8"
    })
    void aProfilesSizeDependsOnTheModel(String model, String name, String share, int memorySlices) {
        MigGeometry geometry = CardModel.of(model).migGeometry().orElseThrow();

        assertThat(geometry.share(MigProfile.of(name))).hasToString(share);
        assertThat(geometry.placement(MigProfile.of(name)).orElseThrow().memorySlices())
                .isEqualTo(memorySlices);
    }

    @ParameterizedTest
    @ValueSource(strings = {"NVIDIA L4", "Tesla T4", "NVIDIA A10", "NVIDIA RTX A3000", "NVIDIA A1000"})
    void aModelWithALikeNameHasNoMig(String model) {
        assertThat(CardModel.of(model).migGeometry()).isEmpty();
    }

    @Test
    void everyPlacementLiesInsideItsCard() {
        assertThat(MigGeometry.known())
                .isNotEmpty()
                .allSatisfy(card -> assertThat(card.placements())
                        .allSatisfy(it -> assertThat(Collections.max(it.starts()) + it.memorySlices())
                                .isLessThanOrEqualTo(card.memorySlices())));
    }

    @Test
    void spellingsOfAModelAreOneModel() {
        assertThat(CardModel.of("nvidia-h100_80gb\u00a0 HBM3\u200b")).isEqualTo(CardModel.of("NVIDIA H100 80GB HBM3"));
        assertThat(CardModel.of("NVIDIA A100-SXM4-40GB")).isNotEqualTo(CardModel.of("NVIDIA A100-SXM4-80GB"));
    }
}
