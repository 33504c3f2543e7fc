package io.gpuaas.cost.incident;

import io.gpuaas.allocation.ledger.Holding;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.file.Typed;
import io.gpuaas.cost.policy.Credit;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.party.Owner;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out what held time an episode wasted, and what that cost. */
final class Losses {
    /** A holder that keeps a faulty card for longer is taken to have got over it. */
    private static final Duration LONGEST_ON_A_FAULTY_CARD = Duration.ofHours(1);

    private record Fault(String card, Instant time) {}

    final SortedSet<String> unknown = new TreeSet<>();

    private final Ledger ledger;
    private final RateCard rates;
    private final List<Fault> faults = new ArrayList<>();

    Losses(Ledger ledger, RateCard rates) {
        this.ledger = ledger;
        this.rates = rates;
    }

    /** Cards go first, so that a hang can be traced to one. */
    Incident ofCard(Optional<String> card, Episode episode) {
        Event first = episode.events().get(0);
        String subject = card.orElse(first.source() + " " + first.busId());
        ImmutableIncident.Builder incident = episode.incidentOf(subject, "");
        if (episode.kind().isHardware() && episode.kind() != Incident.Kind.NVSWITCH) {
            Optional<Ledger> own = card.flatMap(
                            id -> within(episode.start(), episode.start().plus(LONGEST_ON_A_FAULTY_CARD))
                                    .map(it -> ledger.during(it).where("card", id)))
                    .filter(it -> it.findings().stream().noneMatch(finding -> finding.code() == Finding.Code.NO_MATCH));
            own.ifPresentOrElse(it -> addTimeOnCard(it, subject, episode, incident), () -> unknown.add(subject));
        }
        return incident.build();
    }

    private void addTimeOnCard(Ledger hour, String card, Episode episode, ImmutableIncident.Builder incident) {
        faults.add(new Fault(card, episode.start()));
        Instant start = hour.window().start();
        Set<Owner> holders = hour.holdings()
                .filter(it -> it.window().start().equals(start))
                .map(Holding::owner)
                .collect(Collectors.toSet());

        hour.holdings()
                .filter(it -> holders.contains(it.owner()))
                .map(it -> it.window().end())
                .max(Comparator.naturalOrder())
                .flatMap(end -> within(start, end))
                .ifPresentOrElse(
                        time -> price(hour.during(time), incident)
                                .addCredits(credit(Typed.nameOf(episode.kind()) + " of " + card, time)
                                        .where("card", card)),
                        () -> incident.gpuHours(BigDecimal.ZERO).cost(Money.zero(rates.currency())));
    }

    Incident ofJob(Jobs.Job job, List<Holding> holdings, Episode episode) {
        Optional<Window> time =
                within(episode.start(), episode.end()).filter(it -> episode.kind() == Incident.Kind.HANG);
        List<Holding> stalled = holdings.stream()
                .filter(it -> time.flatMap(it.window()::overlap).isPresent())
                .toList();
        Set<String> cards =
                stalled.stream().flatMap(it -> it.card().id().stream()).collect(Collectors.toSet());
        Optional<String> culprit = faults.stream()
                .filter(it -> cards.contains(it.card())
                        && Duration.between(it.time(), episode.start()).abs().compareTo(Episode.QUIET) <= 0)
                .map(Fault::card)
                .findFirst();
        ImmutableIncident.Builder incident = episode.incidentOf(
                job.toString(),
                culprit.map(it -> ", as its card " + it + " failed").orElse(""));
        if (time.isPresent() && stalled.isEmpty()) {
            unknown.add(job.toString());
        } else if (time.isPresent()) {
            String label = job.label().isEmpty() ? "pod" : job.label();
            String[] values = stalled.stream()
                    .flatMap(it -> it.owner().label(label).stream())
                    .distinct()
                    .sorted()
                    .toArray(String[]::new);
            Ledger held = ledger.during(time.get()).where(label, values);
            price(job.namespace().isEmpty() ? held : held.where("namespace", job.namespace()), incident);
            culprit.ifPresent(card -> Stream.of(values)
                    .map(value -> credit("hang of " + job + " on the faulty " + card, time.get())
                            .where(label, value))
                    .forEach(credit -> incident.addCredits(
                            job.namespace().isEmpty() ? credit : credit.where("namespace", job.namespace()))));
        }
        return incident.build();
    }

    private Optional<Window> within(Instant start, Instant end) {
        return Optional.of(end)
                .filter(start::isBefore)
                .flatMap(it -> ledger.window().overlap(Window.of(start, it)));
    }

    private ImmutableIncident.Builder price(Ledger held, ImmutableIncident.Builder incident) {
        return incident.gpuHours(held.usage().allocated().hours())
                .cost(Statement.of(held, rates).billedCost());
    }

    private static Credit credit(String reason, Window time) {
        return Credit.forTime(reason, time.start().toString(), time.end().toString());
    }
}
