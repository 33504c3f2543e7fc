package io.gpuaas.cost.invoice;

import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.model.text.Texts;

/** Who gets an invoice: a value of the label that says who pays, or of a level above it. Time with no payer has the name "". */
record Payer(String level, String name) {
    static Payer of(Contracts.Parent parent) {
        return new Payer(parent.level(), parent.name());
    }

    @Override
    public String toString() {
        return name.isEmpty() ? "(no " + Texts.excerpt(level) + ")" : Texts.excerpt(name);
    }
}
