package io.gpuaas.cost.request;

import io.gpuaas.allocation.queue.Flavor;
import io.gpuaas.allocation.queue.QueueState;
import io.gpuaas.cost.budget.BudgetLine;
import io.gpuaas.cost.budget.BudgetReport;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.metrics.dialect.NvidiaNames;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Answers "can I have these GPUs, when, and at what price?" from the current queues. It reserves nothing. Immutable.
 *
 * <pre>{@code
 * Decision decision = Portal.of(catalog, rates, Map.of("prod", state)).withBudgets(report).decide(request, now);
 * }</pre>
 */
public final class Portal {
    private static final Duration DAY = Duration.ofDays(1);
    private static final Duration MONTH = Duration.ofHours(730);

    /** Prefers an immediate start, then no preemption, then the earliest start, then the lowest cost. */
    private static final Comparator<Placement> BEST_FIRST = Comparator.comparing(
                    (Placement it) -> it.waiting().isPresent())
            .thenComparing(it -> !it.preempts().isEmpty())
            .thenComparing(it -> it.startsWithin().orElse(ChronoUnit.FOREVER.getDuration()))
            .thenComparing(Placement::mostCost);

    private final Catalog catalog;
    private final RateCard rates;
    private final Map<String, QueueState> clusters;
    private final Optional<BudgetReport> budgets;

    private Portal(Catalog catalog, RateCard rates, Map<String, QueueState> clusters, Optional<BudgetReport> budgets) {
        this.catalog = catalog;
        this.rates = rates;
        this.clusters = clusters;
        this.budgets = budgets;
    }

    /** Takes the state of each of the catalog's clusters. One that is left out, as when it is down, gets no work. */
    public static Portal of(Catalog catalog, RateCard rates, Map<String, QueueState> clusters) {
        if (clusters.isEmpty() || !catalog.clusters().containsAll(clusters.keySet())) {
            throw new BadInputException(
                    "Give the state of some of the catalog's clusters, which are " + Texts.some(catalog.clusters()));
        }
        catalog.offers()
                .forEach(offer ->
                        Optional.ofNullable(clusters.get(offer.cluster())).ifPresent(state -> flavorOf(offer, state)));
        for (Catalog.Offer offer : catalog.offers()) {
            offer.pool()
                    .filter(name ->
                            rates.pools().stream().noneMatch(it -> it.name().equals(name)))
                    .ifPresent(name -> {
                        throw new BadInputException("The catalog puts " + offer + " in the pool " + Texts.excerpt(name)
                                + ", which the rate card lacks");
                    });
        }
        return new Portal(catalog, rates, Map.copyOf(clusters), Optional.empty());
    }

    static Flavor flavorOf(Catalog.Offer offer, QueueState state) {
        Flavor flavor = state.queues().flavors().stream()
                .filter(it -> it.name().equals(offer.flavor()))
                .findFirst()
                .orElseThrow(() -> new BadInputException("The catalog offers " + Texts.excerpt(offer.toString())
                        + ", which has no such ResourceFlavor"));
        String product = flavor.nodeLabels()
                .getOrDefault(NvidiaNames.PRODUCT_LABEL, offer.model().name());
        if (!CardModel.of(product.replaceFirst("(-MIG-.*|-SHARED)$", "")).equals(offer.model())) {
            throw new BadInputException("The catalog offers " + Texts.excerpt(offer + " as " + offer.model())
                    + ", and its nodes are labelled " + Texts.excerpt(product));
        }
        return flavor;
    }

    /** Refuses requests that may cost more than the team has left. The future cost of running work is not counted. */
    public Portal withBudgets(BudgetReport report) {
        report.lines().forEach(line -> line.budget().amount().ifPresent(Money.zero(rates.currency())::plus));
        return new Portal(catalog, rates, clusters, Optional.of(report));
    }

    /**
     * Approves or refuses a request. The rate card's dates are read in the zone of {@code now}.
     *
     * @throws BadInputException if the budgets are of another period
     */
    public Decision decide(GpuRequest request, ZonedDateTime now) {
        Instant start = now.toInstant().truncatedTo(ChronoUnit.SECONDS);
        budgets.map(BudgetReport::period)
                .filter(it -> start.isBefore(it.start()) || !start.isBefore(it.end()))
                .ifPresent(period -> {
                    throw new BadInputException("The budgets are for " + period + ", and it is now " + start);
                });
        Optional<Window> time = (request.kind() == GpuRequest.Kind.JOB
                        ? RequestValidator.saneTimeLimit(request).map(start::plus)
                        : Optional.of(budgets.map(it ->
                                        Collections.max(List.of(it.period().end(), start.plus(DAY))))
                                .orElse(start.plus(MONTH))))
                .map(end -> Window.of(start, end).withZone(now.getZone()));
        List<BudgetLine> own = budgets.stream()
                .flatMap(it -> it.lines().stream())
                .filter(it -> it.budget().payer().equals(request.team()))
                .toList();

        List<Objection> objections = new ArrayList<>(RequestValidator.of(request, catalog));
        List<OfferResult> results =
                RequestValidator.hasSaneSize(request) ? checkOffers(request, start, time, own) : List.of();
        if (catalog.offers().stream().noneMatch(it -> OfferResult.matchesCards(request, it))) {
            objections.add(nothingOffered(request));
        }
        Optional<OfferResult> best = results.stream()
                .filter(it -> objections.isEmpty() && it.objections.isEmpty())
                .min(Comparator.comparing(OfferResult::placement, BEST_FIRST));
        if (results.stream().noneMatch(it -> it.objections.isEmpty())) {
            results.forEach(it -> objections.addAll(it.objections));
        }
        List<Finding> findings = new ArrayList<>(best.map(it -> it.findings).orElse(List.of()));
        budgets.ifPresent(it -> findings.addAll(it.findings()));
        if (own.isEmpty() && best.isPresent()) {
            findings.add(Finding.of(
                    Finding.Code.UNMATCHED_RULE,
                    "No budget was checked for " + request.team() + ".",
                    "Give budgets, with one for that team."));
        }
        return ImmutableDecision.builder()
                .request(request)
                .placement(best.map(OfferResult::placement))
                .objections(objections)
                .findings(findings)
                .build();
    }

    private List<OfferResult> checkOffers(
            GpuRequest request, Instant now, Optional<Window> time, List<BudgetLine> own) {
        List<OfferResult> results = new ArrayList<>();
        for (Catalog.Offer offer : catalog.offers()) {
            QueueState state = clusters.get(offer.cluster());
            if (OfferResult.matchesCards(request, offer)) {
                OfferResult result = new OfferResult(request, offer);
                result.checkHardware();
                if (state == null) {
                    result.reject(Objection.Kind.QUOTA, "the state of its queues is not known.");
                } else {
                    catalog.team(request.team()).ifPresent(team -> result.checkQuota(team, state, now));
                }
                time.ifPresent(it -> result.checkPrice(it, rates, own));
                results.add(result);
            }
        }
        return results;
    }

    private Objection nothingOffered(GpuRequest request) {
        return Objection.of(
                Objection.Kind.HARDWARE,
                "No cluster offers "
                        + request.profile().map(it -> it + " on ").orElse("")
                        + request.model().map(it -> Texts.excerpt(it.name())).orElse("any card") + ". There are: "
                        + Texts.some(Lists.concat(catalog.models(), catalog.profiles()))
                        + ".");
    }

    @Override
    public String toString() {
        return "Portal for " + catalog;
    }
}
