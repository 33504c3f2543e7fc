package io.gpuaas.testbed;

import static io.gpuaas.cost.review.CheckLine.Verdict.FAILED;
import static io.gpuaas.cost.review.CheckLine.Verdict.NOT_MEASURABLE;
import static io.gpuaas.cost.review.CheckLine.Verdict.PASSED;
import static io.gpuaas.testbed.ScriptedStore.HOUR;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.review.Check;
import io.gpuaas.cost.review.CheckLine;
import io.gpuaas.cost.review.Review;
import io.gpuaas.cost.review.Scorecard;
import io.gpuaas.model.label.Labels;
import io.gpuaas.testbed.Floor.Act;
import org.junit.jupiter.api.Test;

class ScorecardTest {
    private static final Act NORMAL = new Act(Cause.UNEXPLAINED, 0.5, 0.95, 0.3);

    private final Floor floor = new Floor(10 * HOUR, 60_000, 0);

    private void platform(int throughGateway) {
        floor.hold(0, 8, Floor.pod("lab", "big").with("kueue_x_k8s_io_local_queue_name", "main"), NORMAL);
        floor.hold(1, 2, Floor.pod("chat", "llm"), NORMAL);
        floor.serve(Floor.pod("chat", "llm"), "llama", 0, floor.length, time -> 100);
        floor.store.addCounter(
                "llm_d_epp_request_output_tokens_sum",
                Labels.of("model_name", "llama", "fairness_id", "a", "pod", "epp"),
                -HOUR,
                11 * HOUR,
                time -> throughGateway);
    }

    @Test
    void aSoundPlatformPassesWhatIsMeasuredOrAttested() {
        platform(98);
        floor.store.add("kueue_admission_wait_time_seconds_count", Labels.of(), 0, floor.length, time -> 3);

        assertThat(floor.review()
                        .attest(Check.TEMPLATES_REVIEWED, true, "two approvals")
                        .build()
                        .scorecard()
                        .lines())
                .extracting(CheckLine::verdict)
                .containsExactly(PASSED, NOT_MEASURABLE, PASSED, PASSED, PASSED, PASSED, PASSED);
    }

    @Test
    void eachFaultFailsItsCheckAndAWordDoesNotOverruleData() {
        platform(90);
        floor.hold(2, 4, Floor.pod("lab", "rogue"), NORMAL);
        floor.hold(3, 1, Floor.pod("dev", "notebook").with("team", ""), new Act(Cause.PARKED, 0, 0, 0));
        Scorecard card =
                floor.review().attest(Check.ALL_OWNED, true, "trust me").build().scorecard();

        assertThat(card.lines())
                .extracting(CheckLine::verdict)
                .containsExactly(FAILED, NOT_MEASURABLE, FAILED, FAILED, FAILED, FAILED, NOT_MEASURABLE);
        assertThat(card.line(Check.TRAINING_QUEUED).evidence())
                .isEqualTo("40 GPU-hours of 120 in training had no queue: lab/rogue.");
        assertThat(card.line(Check.INFERENCE_GATED).evidence()).contains("10.0% of llama");
        assertThat(card.line(Check.ALL_OWNED).evidence())
                .isEqualTo("10 GPU-hours of 150 held had no team: dev/notebook.");
    }

    @Test
    void anEmptyFleetPassesNothing() {
        floor.leaveFree(0, 0, 0, floor.length, Cause.NO_DEMAND);

        assertThat(Review.of(floor.ledger(), RateCard.flat("USD 1")).scorecard().lines())
                .extracting(CheckLine::verdict)
                .containsOnly(NOT_MEASURABLE);
    }
}
