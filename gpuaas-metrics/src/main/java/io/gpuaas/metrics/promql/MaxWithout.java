package io.gpuaas.metrics.promql;

import java.util.List;

/** {@code max without (...)}. */
record MaxWithout(List<String> labels, Expr operand) implements UnaryExpr {
    @Override
    public Grid evaluate(Evaluation evaluation) {
        Grid result = evaluation.newGrid();
        evaluation.of(operand).forEach((series, row) -> {
            StepValues group = result.row(
                    labels.stream().reduce(series, (kept, label) -> kept.with(label, ""), (one, other) -> one));
            row.forEach((step, value) ->
                    group.set(step, group.has(step) ? Aggregator.MAX.combine(group.get(step), value) : value));
        });
        return result;
    }

    @Override
    public String toString() {
        return ExprPrinter.call("max without (" + String.join(", ", labels) + ") ", "", operand, "");
    }
}
