package io.gpuaas.cost.review;

import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.invoice.Billing;
import io.gpuaas.cost.invoice.Invoices;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.review.advice.RankedChanges;
import io.gpuaas.cost.review.explanation.CauseBreakdown;
import io.gpuaas.cost.review.explanation.JobLabels;
import io.gpuaas.cost.review.page.ReportData;
import io.gpuaas.cost.review.page.ReviewScope;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.cost.token.ModelLine;
import io.gpuaas.cost.token.TokenStatement;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A review as one HTML page, which loads nothing and runs no script. The same input gives the same text. Immutable.
 *
 * <pre>{@code
 * Files.writeString(Path.of("september.html"), Report.of(review).toHtml());
 * String forOneTeam = Report.of(review).where("team", "search").by("namespace").toHtml();
 * }</pre>
 */
public final class Report {
    private final Review review;
    private final List<String> by;
    private final List<Condition> conditions;
    private final Optional<CostPolicy> policy;
    private final Optional<CostPolicy> versus;
    private final Optional<FollowUp> followUp;
    private final Optional<Billing> billing;

    /** Cached, as advice may replay a history. If two threads race, both compute the same value. */
    private volatile @Nullable ReportData data;

    private record Condition(String dimension, List<String> values) {
        String[] kept() {
            return values.toArray(String[]::new);
        }
    }

    private Report(
            Review review,
            List<String> by,
            List<Condition> conditions,
            Optional<CostPolicy> policy,
            Optional<CostPolicy> versus,
            Optional<FollowUp> followUp,
            Optional<Billing> billing) {
        this.billing = billing;
        this.review = review;
        this.by = by;
        this.conditions = conditions;
        this.policy = policy;
        this.versus = versus;
        this.followUp = followUp;
    }

    /** The page for the whole fleet, with its costs by team. */
    public static Report of(Review review) {
        return new Report(
                review, List.of(), List.of(), Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty());
    }

    /** Groups the costs by these {@linkplain Ledger dimensions}, or by {@code job}. With none they go by team, or by the policy's payer. */
    public Report by(String... dimensions) {
        return new Report(review, List.of(dimensions), conditions, policy, versus, followUp, billing);
    }

    /**
     * Narrows the page, as {@link Ledger#where} does, or to a {@code job} as {@link Explanation#where} does. It then
     * omits what could reveal other teams: the scorecard, tenants, the text of findings, and shared advice or models.
     *
     * @throws BadInputException if nothing has one of the values
     */
    public Report where(String dimension, String... values) {
        // A mistyped value would otherwise give a plausible but empty page.
        CauseBreakdown.noMatch(review.ledgerFor(List.of(dimension)).where(dimension, values))
                .ifPresent(it -> {
                    throw new BadInputException(it.message() + " " + it.advice());
                });
        List<Condition> narrower = new ArrayList<>(conditions);
        narrower.add(new Condition(dimension, List.of(values)));
        return new Report(review, by, narrower, policy, versus, followUp, billing);
    }

    /** Adds what each payer owes under a policy, as {@link Chargeback} works it out. */
    public Report withPolicy(CostPolicy policy) {
        return new Report(
                review,
                by,
                conditions,
                Optional.of(policy),
                versus,
                followUp,
                billing.map(it -> it.withPolicy(policy)));
    }

    /**
     * Adds each payer's invoice, and takes the billing's policy.
     *
     * @throws BadInputException if it has another rate card than the review
     */
    public Report withBilling(Billing billing) {
        if (!billing.rates().equals(review.rates)) {
            throw new BadInputException("The review and the billing must have the same rate card.");
        }
        Billing whole = policy.filter(it -> billing.policy()
                        .equals(CostPolicy.standard().withPayer(billing.policy().payer())))
                .map(billing::withPolicy)
                .orElse(billing);
        return new Report(review, by, conditions, Optional.of(whole.policy()), versus, followUp, Optional.of(whole));
    }

    /**
     * Adds what each payer would owe under a second policy, as {@link Chargeback#versus} does. The first policy
     * defaults to the standard one.
     */
    public Report versus(CostPolicy other) {
        return new Report(review, by, conditions, policy, Optional.of(other), followUp, billing);
    }

    /**
     * Adds A, U and E against what earlier advice promised. The file is that advice's {@link Advice#toJson}.
     *
     * @throws BadInputException if it is no such file, or its window is not over when this one begins
     */
    public Report withFollowUp(Path earlier) {
        FollowUp read = FollowUp.read(earlier, review.ledger.window(), Ratios.of(review.usage));
        return new Report(review, by, conditions, policy, versus, Optional.of(read), billing);
    }

    /**
     * Returns the page. Save it as UTF-8.
     *
     * @throws BadInputException if {@link Statement#of} or {@link Chargeback#of} refuses the grouping or the policy, or
     *     if {@code job} is used with a policy and no holder has that label
     */
    public String toHtml() {
        return data().toHtml();
    }

    /**
     * The page's findings, costliest first. They cover the whole fleet, so they may name what {@link #where} left out.
     *
     * @throws BadInputException as {@link #toHtml} does
     */
    public List<Finding> findings() {
        return data().findings();
    }

    private ReportData data() {
        ReportData known = data;
        if (known == null) {
            known = gather();
            data = known;
        }
        return known;
    }

    private ReportData gather() {
        Ledger ledger = wholeLedger();
        // Narrow the causes as far as possible. They cannot be narrowed by day or by MIG profile.
        CauseBreakdown narrowed = review.causes;
        boolean isExact = true;
        for (Condition condition : conditions) {
            ledger = ledger.where(condition.dimension, condition.kept());
            Optional<CauseBreakdown> part = narrowed.whereIfPossible(condition.dimension, condition.kept());
            narrowed = part.orElse(narrowed);
            isExact &= part.isPresent();
        }
        List<Chargeback> chargebacks = chargebacksOf(ledger);
        Statement statement = chargebacks.isEmpty()
                ? Statement.of(ledger, review.rates, by.isEmpty() ? new String[] {"team"} : by.toArray(String[]::new))
                : chargebacks.get(0).statement();
        Optional<CauseBreakdown> explanation = isExact ? Optional.of(narrowed) : Optional.empty();
        RankedChanges advice = review.rankChanges();
        Optional<TokenStatement> tokens = tokens();
        List<ModelLine> models = tokens.map(TokenStatement::models).orElse(List.of());
        List<ReportData.TrainingJob> training =
                review.training().jobs().stream().map(Report::forPage).toList();
        boolean isWhole = conditions.isEmpty();
        ReviewScope scope = isWhole ? ReviewScope.all(review.diagnosis) : ReviewScope.of(review.diagnosis, explanation);
        List<Finding> findings = new ArrayList<>(statement.findings());
        chargebacks.forEach(it -> findings.addAll(it.findings()));
        Optional<Invoices> invoices =
                billing.isEmpty() ? Optional.empty() : Optional.of(billing.get().invoices(ledger));
        // The page shows no prepaid money.
        invoices.ifPresent(all -> all.findings().stream()
                .filter(it -> it.code() != Finding.Code.UNKNOWN_BALANCE)
                .forEach(findings::add));
        List<Finding> ofFleet = new ArrayList<>(advice.findings());
        // A fleet that serves no model is not at fault, and the models section already says so.
        tokens.stream()
                .flatMap(it -> it.findings().stream())
                .filter(it -> it.code() != Finding.Code.NO_TOKENS)
                .forEach(ofFleet::add);
        findings.addAll(ledger.isNarrowedToHolders() ? FindingTable.withoutDetails(ofFleet) : ofFleet);
        return new ReportData(
                conditions.stream()
                        .map(it -> it.dimension + "=" + String.join(", ", it.values))
                        .toList(),
                ledger,
                statement,
                chargebacks,
                invoices,
                explanation,
                scope.jobs(),
                isWhole ? training : scope.training(training),
                isWhole ? models : scope.models(models),
                isWhole ? advice.changes() : scope.changes(advice.changes()),
                !isWhole && scope.leavesOut(advice.changes(), !ledger.isNarrowedToHolders()),
                onceEach(findings),
                isWhole ? Optional.of(fleet(advice, tokens)) : Optional.empty());
    }

    /** With no model it would only repeat the ledger's findings, unless {@link Ledger#during} changed their figures. */
    private Optional<TokenStatement> tokens() {
        Ledger ledger = review.ledger;
        return review.diagnosis.mayServeModels()
                        || !Ledger.of(ledger.data()).findings().equals(ledger.findings())
                ? Optional.of(TokenStatement.of(ledger, review.rates))
                : Optional.empty();
    }

    private ReportData.Fleet fleet(RankedChanges advice, Optional<TokenStatement> tokens) {
        return new ReportData.Fleet(
                Ratios.of(review.usage).all(),
                advice.promised(),
                review.scorecard().lines().stream().map(Report::forPage).toList(),
                tokens.map(TokenStatement::tenants).orElse(List.of()),
                followUp.map(it -> new ReportData.Progress(
                        it.advised(),
                        it.before().all(),
                        it.promised().all(),
                        it.now().all(),
                        it.verdicts())));
    }

    private static ReportData.CheckResult forPage(CheckLine line) {
        Optional<Boolean> isPassed = line.verdict() == CheckLine.Verdict.NOT_MEASURABLE
                ? Optional.empty()
                : Optional.of(line.verdict() == CheckLine.Verdict.PASSED);
        return new ReportData.CheckResult(line.check().title(), isPassed, line.evidence());
    }

    private static ReportData.TrainingJob forPage(JobHealth job) {
        return new ReportData.TrainingJob(
                job.job(),
                job.team(),
                job.gpuTime(),
                job.communicationShare(),
                job.checkpointCost(),
                job.stragglerCost(),
                job.stragglers().stream()
                        .map(it ->
                                new ReportData.SlowRank(it.rank(), it.slowdown(), it.window(), it.cards(), it.cause()))
                        .toList(),
                job.hangs(),
                job.talksOverPcie());
    }

    /** A part and the whole fleet may report one finding with different amounts. This keeps the larger. */
    private static List<Finding> onceEach(List<Finding> findings) {
        Set<String> seen = new HashSet<>();
        return FindingTable.largestFirst(findings).stream()
                .filter(it -> seen.add(it.toString()))
                .toList();
    }

    /** Adds no diagnosed job names under a policy: payers must match the bill, which knows jobs only from labels. */
    private Ledger wholeLedger() {
        List<String> payers = Stream.concat(policy.stream(), versus.stream())
                .map(CostPolicy::payer)
                .toList();
        List<String> dimensions = Stream.of(
                        by, conditions.stream().map(Condition::dimension).toList(), payers)
                .flatMap(List::stream)
                .toList();
        if (payers.isEmpty()) {
            return review.ledgerFor(dimensions);
        }
        if (dimensions.stream().anyMatch(JobLabels.JOB::equalsIgnoreCase)
                && !review.ledger.dimensions().contains(JobLabels.JOB)) {
            throw new BadInputException("A policy goes by the holders' labels, as on a bill, and none has a 'job'."
                    + " Leave out the policy to see the jobs that explain finds.");
        }
        return review.ledger;
    }

    private List<Chargeback> chargebacksOf(Ledger ledger) {
        if (policy.isEmpty() && versus.isEmpty()) {
            return List.of();
        }
        Chargeback first =
                Chargeback.of(ledger, review.rates, policy.orElseGet(CostPolicy::standard), by.toArray(String[]::new));
        return versus.map(it -> List.of(first, first.versus(it).second())).orElseGet(() -> List.of(first));
    }

    @Override
    public String toString() {
        return "Report " + review.ledger.window();
    }
}
