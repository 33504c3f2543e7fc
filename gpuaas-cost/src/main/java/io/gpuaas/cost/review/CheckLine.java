package io.gpuaas.cost.review;

import io.gpuaas.cost.file.Typed;
import io.gpuaas.model.internal.Texts;
import org.immutables.value.Value;

/** How one check came out, and why. */
@Value.Immutable
public abstract class CheckLine {
    CheckLine() {}

    /** How a check came out. */
    public enum Verdict {
        PASSED,
        FAILED,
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

    public abstract Check check();

    public abstract Verdict verdict();

    /** What was measured, or what would make it measurable. */
    public abstract String evidence();

    @Override
    public String toString() {
        return check().title() + ": " + Typed.nameOf(verdict()) + ". " + Texts.printable(evidence());
    }
}
