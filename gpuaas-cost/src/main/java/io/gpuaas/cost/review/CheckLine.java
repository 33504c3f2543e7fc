package io.gpuaas.cost.review;

import io.gpuaas.model.document.Choices;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import org.immutables.value.Value;

/** The result of one check, with its evidence. */
@Value.Immutable
public abstract class CheckLine implements JsonResult {
    CheckLine() {}

    /** The outcome of a check. */
    public enum Verdict {
        /** The data shows that the check is met, or someone has attested it. */
        PASSED,
        /** The data shows that the check is not met, or someone has attested that. */
        FAILED,
        /** The data cannot tell, and nobody has attested it. */
        NOT_MEASURABLE
    }

    static CheckLine of(Check check, boolean isPassed, String evidence) {
        return of(check, isPassed ? Verdict.PASSED : Verdict.FAILED, evidence);
    }

    static CheckLine of(Check check, Verdict verdict, String evidence) {
        return ImmutableCheckLine.builder()
                .check(check)
                .verdict(verdict)
                .evidence(evidence)
                .build();
    }

    /** The check that was evaluated. */
    public abstract Check check();

    /** The measured outcome. An attestation counts only if the data cannot tell. */
    public abstract Verdict verdict();

    /** What was measured, or what would make it measurable. */
    public abstract String evidence();

    @Override
    public String toString() {
        return check().title() + ": " + Choices.nameOf(verdict()) + ". " + SafeText.printable(evidence());
    }
}
