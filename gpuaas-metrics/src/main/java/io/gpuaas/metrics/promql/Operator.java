package io.gpuaas.metrics.promql;

/** The binary operators that measures use. A comparison keeps the left value, or drops the series. */
public enum Operator {
    PLUS("+"),
    MINUS("-"),
    TIMES("*"),
    OVER("/"),
    MODULO("%"),
    EQUAL("=="),
    ABOVE(">"),
    AT_LEAST(">="),
    BELOW("<"),
    AT_MOST("<=");

    final String symbol;

    Operator(String symbol) {
        this.symbol = symbol;
    }

    boolean keeps(double left, double right) {
        return switch (this) {
            case PLUS, MINUS, TIMES, OVER, MODULO -> true;
            case EQUAL -> left == right;
            case ABOVE -> left > right;
            case AT_LEAST -> left >= right;
            case BELOW -> left < right;
            case AT_MOST -> left <= right;
        };
    }

    double result(double left, double right) {
        return switch (this) {
            case PLUS -> left + right;
            case MINUS -> left - right;
            case TIMES -> left * right;
            case OVER -> left / right;
            case MODULO -> left % right;
            case EQUAL, ABOVE, AT_LEAST, BELOW, AT_MOST -> left;
        };
    }
}
