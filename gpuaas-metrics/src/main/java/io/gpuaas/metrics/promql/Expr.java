package io.gpuaas.metrics.promql;

import io.gpuaas.metrics.series.Selector;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** An expression whose value is a set of series. Immutable. */
public interface Expr {
    Grid evaluate(Evaluation evaluation);

    /** Returns PromQL that refers to its recorded parts by name. */
    @Override
    String toString();

    /** The expressions that this one is made of. */
    default List<Expr> operands() {
        return List.of();
    }

    /** The metric that it selects, if it is a selector. */
    default Optional<String> metric() {
        return Optional.empty();
    }

    /** An instant selector. */
    static Expr select(Selector selector) {
        return new Select(selector, Duration.ZERO);
    }

    /** An instant selector with an offset. */
    static Expr select(Selector selector, Duration offset) {
        return new Select(selector, offset);
    }

    static Expr overTime(RangeFunction function, Selector selector, Duration range, Duration offset) {
        return new OverTime(function, selector, range, offset);
    }

    /** One series with no labels. */
    static Expr vector(double value) {
        return new Constant(value);
    }

    /** Joins the expressions with {@code or}: of two series with the same labels, the earlier expression's wins. */
    static Expr union(List<Expr> alternatives) {
        return alternatives.stream().reduce(Expr::or).orElseThrow();
    }

    /** Gives this expression a name, by which a rule file refers to it. */
    default Recorded recordedAs(String name) {
        return new Recorded(name, this);
    }

    default Expr sum(List<String> by) {
        return new Aggregate(Aggregator.SUM, by, this);
    }

    default Expr min(List<String> by) {
        return new Aggregate(Aggregator.MIN, by, this);
    }

    default Expr max(List<String> by) {
        return new Aggregate(Aggregator.MAX, by, this);
    }

    default Expr maxWithout(List<String> labels) {
        return labels.isEmpty() ? this : new MaxWithout(labels, this);
    }

    default Expr count(List<String> by) {
        return new Aggregate(Aggregator.COUNT, by, this);
    }

    /** One series, of value 1, for each set of values of these labels. */
    default Expr group(List<String> by) {
        return new Aggregate(Aggregator.GROUP, by, this);
    }

    /** One series of each group, with all its labels. */
    default Expr anyOne(List<String> by) {
        return new TopOne(by, this);
    }

    /** Counts the series of each group by value, which becomes a label. */
    default Expr countValues(String label, List<String> by) {
        return new CountValues(label, by, this);
    }

    /** Takes classic buckets, and a quantile from 0 to 1. */
    default Expr histogramQuantile(double quantile) {
        return new Quantile(quantile, this);
    }

    default Expr apply(Operator operator, double number) {
        return new WithNumber(operator, this, number);
    }

    /** Pairs series that have the same labels. */
    default Expr apply(Operator operator, Expr right) {
        return new VectorMatch(operator, this, right, null, List.of());
    }

    /** {@code on (...) group_left (...)}: pairs series by some labels, and copies others from the right. */
    default Expr applyOn(List<String> on, Operator operator, Expr right, String... copied) {
        return new VectorMatch(operator, this, right, on, List.of(copied));
    }

    /** Each series' highest value in a subquery. The range must hold at least one step. */
    default Expr subqueryMax(Duration range, Duration spacing) {
        return new SubqueryMax(this, range, spacing);
    }

    default Expr atMost(double limit) {
        return new ValueFunction("clamp_max", limit, value -> Math.min(limit, value), this);
    }

    default Expr atLeast(double limit) {
        return new ValueFunction("clamp_min", limit, value -> Math.max(limit, value), this);
    }

    default Expr or(Expr right) {
        return new SetOperation(SetOperation.Kind.OR, this, right, null);
    }

    default Expr orOn(List<String> on, Expr right) {
        return new SetOperation(SetOperation.Kind.OR, this, right, on);
    }

    default Expr andOn(List<String> on, Expr right) {
        return new SetOperation(SetOperation.Kind.AND, this, right, on);
    }

    default Expr unlessOn(List<String> on, Expr right) {
        return new SetOperation(SetOperation.Kind.UNLESS, this, right, on);
    }

    default Expr orZero() {
        return or(vector(0));
    }

    /** Keeps the series that have any of these labels. Unlike a matcher, this works on any expression. */
    default Expr having(String... labels) {
        return unlessOn(List.of(labels), vector(1));
    }

    /** Where the source label matches, sets the target. A replacement may refer to groups, as {@code $1} does. */
    default Expr labelReplace(String target, String replacement, String source, String regex) {
        return Relabel.replace(this, target, replacement, source, regex);
    }

    default Expr labelJoin(String target, String separator, List<String> sources) {
        return Relabel.join(this, target, separator, sources);
    }

    default Expr withLabel(String name, String value) {
        return labelReplace(name, value, name, ".*");
    }

    /**
     * Sets a label to the first source that has a value. Its former value is kept in a {@code gpuaas_} label, because
     * two series that ended up with the same labels would fail the whole query.
     */
    default Expr firstOf(String target, List<String> sources) {
        String joined = "gpuaas_" + target;
        Expr kept = sources.contains(target) ? this : labelJoin("gpuaas_former_" + target, "", List.of(target));
        return kept.labelJoin(joined, "\t", sources).labelReplace(target, "$1", joined, "\t*([^\t]*).*");
    }

    /** Adds the recorded expressions within this one, in dependency order. */
    default void addRecordedParts(Set<Recorded> parts) {
        if (!(this instanceof Recorded known && parts.contains(known))) {
            operands().forEach(operand -> operand.addRecordedParts(parts));
            if (this instanceof Recorded recorded) {
                parts.add(recorded);
            }
        }
    }
}
