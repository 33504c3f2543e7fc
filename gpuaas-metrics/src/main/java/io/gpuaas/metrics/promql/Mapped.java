package io.gpuaas.metrics.promql;

import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Collectors;

/** A function of each value, such as {@code abs}. */
final class Mapped extends Expr {
    private final String name;
    private final List<Double> arguments;
    private final DoubleUnaryOperator function;
    private final Expr operand;

    Mapped(String name, List<Double> arguments, DoubleUnaryOperator function, Expr operand) {
        this.name = name;
        this.arguments = arguments;
        this.function = function;
        this.operand = operand;
    }

    @Override
    Grid evaluate(Evaluation evaluation) {
        Grid result = evaluation.newGrid();
        evaluation.of(operand).forEach((labels, row) -> {
            Row target = result.row(labels);
            row.forEach((step, value) -> target.set(step, function.applyAsDouble(value)));
        });
        return result;
    }

    @Override
    public String toString() {
        String rest = arguments.stream().map(it -> ", " + Literals.number(it)).collect(Collectors.joining());
        return Layout.call(name, "", operand, rest);
    }

    @Override
    List<Expr> operands() {
        return List.of(operand);
    }
}
