package io.gpuaas.cost.request;

import io.gpuaas.model.internal.Texts;
import org.immutables.value.Value;

/** One reason for which a request is refused. */
@Value.Immutable
public abstract class Objection {
    Objection() {}

    /** What stands in the way. */
    public enum Kind {
        /** The form is wrong, or Kubernetes would refuse what it says. */
        FORM,
        POLICY,
        /** No cards are of the model, profile, number or isolation that it needs. */
        HARDWARE,
        QUOTA,
        /** The rate card has no price for the cards. */
        PRICE,
        BUDGET
    }

    static Objection of(Kind kind, String message) {
        return ImmutableObjection.builder().kind(kind).message(message).build();
    }

    public abstract Kind kind();

    public abstract String message();

    @Override
    public String toString() {
        return kind() + ": " + Texts.printable(message());
    }
}
