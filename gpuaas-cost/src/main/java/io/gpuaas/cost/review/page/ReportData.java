package io.gpuaas.cost.review.page;

import io.gpuaas.allocation.cause.rules.Job;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.html.Page;
import io.gpuaas.cost.invoice.Invoices;
import io.gpuaas.cost.review.advice.RankedChanges;
import io.gpuaas.cost.review.advice.Recommendation;
import io.gpuaas.cost.review.explanation.CauseBreakdown;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.cost.token.ModelLine;
import io.gpuaas.cost.token.TenantLine;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/**
 * Everything that a page shows. For a part of the fleet, each member is already narrowed to that part.
 *
 * @param scope the conditions that narrowed it, such as {@code team=search}
 * @param explanation empty if the causes cannot be narrowed to the scope
 * @param chargebacks one for the policy, and one for a second policy to compare
 * @param hasChangesLeftOut whether an omitted change may also save money in this part
 * @param fleet empty for a part
 */
public record ReportData(
        List<String> scope,
        Ledger ledger,
        Statement statement,
        List<Chargeback> chargebacks,
        Optional<Invoices> invoices,
        Optional<CauseBreakdown> explanation,

        List<Job> jobs,
        List<TrainingJob> training,
        List<ModelLine> models,
        List<Recommendation> changes,
        boolean hasChangesLeftOut,
        List<Finding> findings,
        Optional<Fleet> fleet) {

    /** What only the whole fleet's page shows, since it would tell one team about others. */
    public record Fleet(
            List<OptionalDouble> before,
            List<OptionalDouble> promised,
            List<CheckResult> checks,
            List<TenantLine> tenants,
            Optional<Progress> followUp) {}

    /** A, U and E against earlier advice. Each list has the three in that order. */
    public record Progress(
            Window advised,
            List<OptionalDouble> before,
            List<OptionalDouble> promised,
            List<OptionalDouble> now,
            List<String> verdicts) {}

    /** {@code isPassed} is empty if the check cannot be measured. */
    public record CheckResult(String title, Optional<Boolean> isPassed, String evidence) {}

    /** What the page shows of a {@code JobHealth}. */
    public record TrainingJob(
            String job,
            Optional<String> team,
            GpuTime gpuTime,
            OptionalDouble communicationShare,
            Optional<Money> checkpointCost,
            Optional<Money> stragglerCost,
            List<SlowRank> stragglers,
            List<Window> hangs,
            boolean talksOverPcie) {}

    public record SlowRank(String rank, double slowdown, Window window, List<Card> cards, String cause) {}

    Usage usage() {
        return statement.usage();
    }

    /** Whether no card was observed, allocated or free. */
    boolean isBlank() {
        return usage().allocated().isZero() && usage().allocation().isEmpty();
    }

    /** Whether any allocated time has an activity reading. */
    boolean hasActivity() {
        return usage().utilization().isPresent();
    }

    /** Comes from the causes, or else from the statement. */
    Optional<Money> idleCost() {
        return hasActivity()
                ? explanation.map(CauseBreakdown::idleCost).orElseGet(statement::idleCost)
                : Optional.empty();
    }

    /** Empty if the saving is unknown, which is different from zero. */
    Optional<Money> saving() {
        return Optional.of(RankedChanges.savingOf(changes, statement.currency()))
                .filter(it ->
                        it.amount().signum() > 0 || (hasActivity() && explanation.isPresent() && !hasChangesLeftOut));
    }

    public String toHtml() {
        HeadlineSection headline = new HeadlineSection(this);
        return Page.of(
                headline.title(),
                ReportData.class.getResourceAsStream("page.css"),
                headline.header(),
                new WaterfallSection(this).section(),
                new TrendSection(this).section(),
                new AdviceSection(this).section(),
                new TeamsSection(this).section(),
                IntStream.range(0, chargebacks.size())
                        .mapToObj(i ->
                                new PayersSection(chargebacks.get(i), i > 0, !ledger.isNarrowedToHolders()).section())
                        .toList(),
                invoices.map(it -> new InvoicesSection(it).section()),
                new JobsSection(this).section(),
                explanation.flatMap(causes -> causes.racks()
                        .map(it -> new RacksSection(
                                        causes, it, causes.capacity().isPresent() && !ledger.isNarrowedToHolders())
                                .section())),
                new TrainingSection(this).section(),
                new ModelsSection(this).section(),
                new ScorecardSection(this).section(),
                new QualitySection(this).section());
    }
}
