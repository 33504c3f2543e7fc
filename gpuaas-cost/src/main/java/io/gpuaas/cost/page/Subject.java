package io.gpuaas.cost.page;

import io.gpuaas.allocation.diagnosis.Job;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.file.Sums;
import io.gpuaas.cost.review.Advice;
import io.gpuaas.cost.review.Change;
import io.gpuaas.cost.review.Explanation;
import io.gpuaas.cost.review.FollowUp;
import io.gpuaas.cost.review.JobHealth;
import io.gpuaas.cost.review.Scorecard;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.cost.token.ModelLine;
import io.gpuaas.cost.token.TenantLine;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.Money;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All that a page may show. On a page for a part of the fleet, each member is already cut down to that part.
 *
 * @param scope the conditions that narrowed it, as they are typed
 * @param explanation empty where causes are not kept by a dimension of the scope
 * @param chargebacks one for the policy, and one more for any policy beside it
 * @param jobs each with its name
 * @param fleet empty for a part
 */
public record Subject(
        List<String> scope,
        Ledger ledger,
        Statement statement,
        List<Chargeback> chargebacks,
        Optional<Explanation> explanation,
        List<Map.Entry<String, Job>> jobs,
        List<JobHealth> training,
        List<ModelLine> models,
        List<Change> changes,
        List<Finding> findings,
        Optional<Fleet> fleet) {

    /** What is known only of the whole fleet, and would tell one team about others. The verdicts are the follow-up's. */
    public record Fleet(
            Advice advice,
            Scorecard scorecard,
            List<TenantLine> tenants,
            Optional<FollowUp> followUp,
            List<String> verdicts) {}

    Usage usage() {
        return statement.usage();
    }

    /** Whether nothing was seen, held or free. */
    boolean isBlank() {
        return usage().allocated().isZero() && usage().allocation().isEmpty();
    }

    boolean hasActivity() {
        return usage().utilization().isPresent();
    }

    Optional<Money> idleCost() {
        return hasActivity() ? explanation.map(Explanation::idleCost).orElseGet(statement::idleCost) : Optional.empty();
    }

    /** As {@link Advice#saving}. Empty where there was nothing to advise from. */
    Optional<Money> saving() {
        return Optional.of(Sums.of(
                        statement.currency(),
                        changes.stream()
                                .filter(it -> it.kind() != Change.Kind.QUOTA)
                                .toList(),
                        Change::saving))
                .filter(it -> it.amount().signum() > 0 || (hasActivity() && explanation.isPresent()));
    }
}
