package io.gpuaas.cost.invoice;

import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.text.Texts;
import org.jspecify.annotations.Nullable;

/** Who gets an invoice: a value of the label that says who pays, or of a level above it. Time with no payer has the name "". */
record Payer(String level, String name) {
    static Payer of(Contracts.Parent parent) {
        return new Payer(parent.level(), parent.name());
    }

    /** A label has several spellings, and the books must know a payer under each. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Payer that && name.equals(that.name) && LabelNames.areAlike(level, that.level);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    @Override
    public String toString() {
        return name.isEmpty() ? "(no " + Texts.excerpt(level) + ")" : Texts.excerpt(name);
    }
}
