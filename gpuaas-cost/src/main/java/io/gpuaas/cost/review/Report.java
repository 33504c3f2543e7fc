package io.gpuaas.cost.review;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.page.Page;
import io.gpuaas.cost.page.Subject;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.cost.token.TokenStatement;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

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
    private final List<CostPolicy> policies;
    private final Optional<FollowUp> followUp;

    private record Condition(String dimension, List<String> values) {
        String[] kept() {
            return values.toArray(String[]::new);
        }
    }

    private Report(
            Review review,
            List<String> by,
            List<Condition> conditions,
            List<CostPolicy> policies,
            Optional<FollowUp> followUp) {
        this.review = review;
        this.by = by;
        this.conditions = conditions;
        this.policies = policies;
        this.followUp = followUp;
    }

    /** The page for the whole fleet, with its costs by team. */
    public static Report of(Review review) {
        return new Report(review, List.of(), List.of(), List.of(), Optional.empty());
    }

    /** Groups the costs by these {@linkplain Ledger dimensions}. With none they go by team, or by the policy's payer. */
    public Report by(String... dimensions) {
        return new Report(review, List.of(dimensions), conditions, policies, followUp);
    }

    /**
     * Keeps a part, as {@link Ledger#where} does. The page then leaves out what could tell of others: the scorecard,
     * tenants, the text of findings, and advice or models that are not this part's alone.
     *
     * @throws BadInputException if nothing has one of the values
     */
    public Report where(String dimension, String... values) {
        for (Finding finding : review.ledger.where(dimension, values).findings()) {
            // A mistyped value would otherwise give a plausible page of nothing.
            if (finding.code() == Finding.Code.NO_MATCH) {
                throw new BadInputException(finding.message() + " " + finding.advice());
            }
        }
        return new Report(
                review,
                by,
                Stream.concat(conditions.stream(), Stream.of(new Condition(dimension, List.of(values))))
                        .toList(),
                policies,
                followUp);
    }

    /** Adds what each payer owes under a policy, as {@link Chargeback} works it out. */
    public Report withPolicy(CostPolicy policy) {
        return new Report(review, by, conditions, List.of(policy), followUp);
    }

    /** Adds what each payer owes under one policy, and would owe under another. */
    public Report withPolicy(CostPolicy policy, CostPolicy versus) {
        return new Report(review, by, conditions, List.of(policy, versus), followUp);
    }

    /**
     * Adds A, U and E against what earlier advice promised. The file is that advice's {@link Advice#toJson}.
     *
     * @throws BadInputException if it is no such file, or its window is not over when this one begins
     */
    public Report withFollowUp(Path earlier) {
        return new Report(
                review,
                by,
                conditions,
                policies,
                Optional.of(FollowUp.read(earlier, review.ledger.window(), Ratios.of(review.ledger.usage()))));
    }

    /**
     * Returns the page. Save it as UTF-8.
     *
     * @throws BadInputException if {@link Statement#of} or {@link Chargeback#of} refuses the grouping or the policy
     */
    public String toHtml() {
        Ledger ledger = review.ledger;
        for (Condition condition : conditions) {
            ledger = ledger.where(condition.dimension, condition.kept());
        }
        List<Chargeback> books = chargebacks(ledger);
        Statement statement = books.isEmpty()
                ? Statement.of(ledger, review.rates, by.isEmpty() ? new String[] {"team"} : by.toArray(String[]::new))
                : books.get(0).statement();
        Optional<Explanation> explanation = explanation();
        Advice advice = review.advice();
        TokenStatement tokens = TokenStatement.of(review.ledger, review.rates);
        boolean isWhole = conditions.isEmpty();
        InView view = isWhole ? InView.all(review) : InView.of(review, explanation);
        return Page.of(new Subject(
                conditions.stream()
                        .map(it -> it.dimension + "=" + String.join(", ", it.values))
                        .toList(),
                ledger,
                statement,
                books,
                explanation,
                view.jobs.stream().map(job -> Map.entry(Jobs.nameOf(job), job)).toList(),
                view.training(review.training()),
                isWhole ? tokens.models() : view.models(tokens),
                isWhole ? advice.changes() : view.changes(advice),
                Stream.of(
                                statement.findings().stream(),
                                books.stream().flatMap(it -> it.findings().stream()),
                                advice.findings().stream(),
                                // Its section says so, and a fleet that serves nothing has no fault in that.
                                tokens.findings().stream().filter(it -> it.code() != Finding.Code.NO_TOKENS))
                        .flatMap(it -> it)
                        .distinct()
                        .toList(),
                isWhole
                        ? Optional.of(new Subject.Fleet(
                                advice,
                                review.scorecard(),
                                tokens.tenants(),
                                followUp,
                                followUp.map(FollowUp::verdicts).orElse(List.of())))
                        : Optional.empty()));
    }

    private List<Chargeback> chargebacks(Ledger ledger) {
        if (policies.isEmpty()) {
            return List.of();
        }
        Chargeback first = Chargeback.of(ledger, review.rates, policies.get(0), by.toArray(String[]::new));
        return policies.size() == 1
                ? List.of(first)
                : List.of(first, first.versus(policies.get(1)).second());
    }

    /** Empty where a bill can be narrowed and causes cannot, as by day or by MIG profile. */
    private Optional<Explanation> explanation() {
        Explanation explanation = review.explanation();
        for (Condition condition : conditions) {
            if (condition.values.contains("")
                    && Set.of("job", "profile").contains(condition.dimension.toLowerCase(Locale.ROOT))) {
                // Causes give every holder a job and none a profile, so this would keep other time than the bill does.
                return Optional.empty();
            }
            try {
                explanation = explanation.where(condition.dimension, condition.kept());
            } catch (BadInputException notKept) {
                return Optional.empty();
            }
        }
        return Optional.of(explanation);
    }

    @Override
    public String toString() {
        return "Report " + review.ledger.window();
    }
}
