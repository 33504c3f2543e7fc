package io.gpuaas.cost.review;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.review.explanation.CauseBreakdown;
import io.gpuaas.cost.review.explanation.ExplanationFormats;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.util.Currency;
import java.util.List;
import java.util.Optional;

/**
 * Where GPU time went, by cause. For a fleet or some of its cards, the causes sum exactly to the capacity and the asset
 * cost. For a team or a job, they sum to its allocated time. Immutable.
 */
public final class Explanation implements JsonResult {
    private final CauseBreakdown breakdown;

    Explanation(CauseBreakdown breakdown) {
        this.breakdown = breakdown;
    }

    /** The time that was reviewed. */
    public Window window() {
        return breakdown.window();
    }

    /** The rate card's currency, which all costs are in. */
    public Currency currency() {
        return breakdown.currency();
    }

    /** All the time of the selected cards, which is 100 points. Empty if the source reports no capacity. */
    public Optional<GpuTime> capacity() {
        return breakdown.capacity();
    }

    /**
     * The causes in the order of {@link Cause}, without those that cannot be known. Causes of unallocated time are left
     * out if only some holders are selected or the capacity is unknown. With no activity readings, allocated time shows
     * only as unexplained or as the start-up of Pending pods.
     */
    public List<CauseLine> causes() {
        return breakdown.causes().stream().map(CauseLine::of).toList();
    }

    /**
     * Returns the line of one cause.
     *
     * @throws BadInputException if {@link #causes} leaves it out
     */
    public CauseLine cause(Cause cause) {
        return CauseLine.of(breakdown.cause(cause));
    }

    /**
     * Narrows the explanation, as {@link Ledger#where} does. The dimension {@code job} names any holder's job or
     * service.
     *
     * @throws BadInputException if nothing has one of the values, or the dimension is a time
     */
    public Explanation where(String dimension, String... values) {
        return new Explanation(breakdown.where(dimension, values));
    }

    /** Splits the causes by dimensions: one line for each group and cause with any time. A cause's lines sum to its total. */
    public List<CauseLine> by(String... dimensions) {
        return breakdown.by(dimensions).stream().map(CauseLine::of).toList();
    }

    /** Hidden cost of idleness: rate x time x (1 - activity), over allocated time with a reading. Empty if there is none. */
    public Optional<Money> idleCost() {
        return breakdown.idleCost();
    }

    /** Hidden cost of queueing: wait x GPUs requested x mean rate. Empty after {@link #where}, or if no signal counts those GPUs. */
    public Optional<Money> queueingCost() {
        return breakdown.queueingCost();
    }

    /** Hidden cost of cold starts: all time from binding until readiness or first activity. Empty with no activity readings. */
    public Optional<Money> coldStartCost() {
        return breakdown.coldStartCost();
    }

    /** Findings on the ledger and signals, costliest first. They cover the whole fleet, even after {@link #where}. */
    public List<Finding> findings() {
        return breakdown.findings();
    }

    /** Returns the causes, hidden costs and evidence, then the causes by any dimensions given, then the findings. */
    public String toTable(String... by) {
        return new ExplanationFormats(breakdown, List.of(by)).table();
    }

    /** Returns the explanation as JSON, with the causes by any dimensions given. */
    public String toJson(String... by) {
        return new ExplanationFormats(breakdown, List.of(by)).json();
    }

    /** Returns a row for each cause or, if dimensions are given, for each group and cause. */
    public String toCsv(String... by) {
        return new ExplanationFormats(breakdown, List.of(by)).csv();
    }

    @Override
    public String toString() {
        return toTable();
    }

    /** Returns the causes for all that is in view, as JSON. */
    @Override
    public String toJson() {
        return toJson(new String[0]);
    }
}
