package io.gpuaas.metrics.promql;

/** Lays out PromQL: for a rule file, in lines that can be read; otherwise on one, with recorded parts spelt out. */
final class Printer {
    private static final int WIDTH = 100;

    /** An expression that needs parentheses when it is an operand. */
    interface Infix {}

    private final boolean isForRuleFile;

    Printer(boolean isForRuleFile) {
        this.isForRuleFile = isForRuleFile;
    }

    String print(Expr expr) {
        return resolve(expr).print(this);
    }

    String operand(Expr expr) {
        return resolve(expr) instanceof Infix ? call("", "", expr, "") : print(expr);
    }

    String call(String name, String before, Expr operand, String after) {
        String arguments = before + print(operand) + after;
        String line = name + "(" + arguments + ")";
        return fits(line) ? line : name + "(\n" + arguments.indent(2) + ")";
    }

    /** A chain of these is not indented further, so it reads as its operand followed by one step a line. */
    String relabel(String name, Expr operand, String arguments) {
        String inner = print(operand);
        String line = name + "(" + inner + ", " + arguments + ")";
        if (fits(line)) {
            return line;
        }
        boolean isChain = resolve(operand) instanceof Relabel && inner.contains("\n");
        return name + "(\n" + (isChain ? inner : inner.indent(2).stripTrailing()) + ",\n  " + arguments + ")";
    }

    String infix(String left, String operator, String right) {
        String line = left + " " + operator + " " + right;
        return fits(line) ? line : left + "\n" + operator + " " + right;
    }

    private boolean fits(String line) {
        return !isForRuleFile || (line.length() <= WIDTH && !line.contains("\n"));
    }

    private Expr resolve(Expr expr) {
        return !isForRuleFile && expr instanceof Recorded recorded ? resolve(recorded.definition()) : expr;
    }
}
