package io.gpuaas.cost.request;

import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import org.immutables.value.Value;

/** One reason for which a request is refused. */
@Value.Immutable
public abstract class Objection implements JsonResult {
    Objection() {}

    /** The category of an objection. */
    public enum Kind {
        /** The form is wrong, or Kubernetes would refuse what it says. */
        FORM,
        /** The catalog or the platform's rules do not allow it. */
        POLICY,
        /** No cards are of the model, profile, number or isolation that it needs. */
        HARDWARE,
        /** Its queue can never admit it as configured, or the queue's state is unknown. Having to wait is not an objection. */
        QUOTA,
        /** The rate card has no price for the cards. */
        PRICE,
        /** It may use more than its team has left. */
        BUDGET
    }

    static Objection of(Kind kind, String message) {
        return ImmutableObjection.builder().kind(kind).message(message).build();
    }

    /** The category, for programs to test. */
    public abstract Kind kind();

    /** The reason in words, for the requester. */
    public abstract String message();

    @Override
    public String toString() {
        return kind() + ": " + SafeText.printable(message());
    }
}
