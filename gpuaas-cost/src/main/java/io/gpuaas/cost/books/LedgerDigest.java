package io.gpuaas.cost.books;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.output.JsonDigest;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.party.Owner;
import io.gpuaas.model.quantity.GpuTime;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A digest that tells whether a closed statement's ledger is the same as before. */
final class LedgerDigest {
    private record Held(Card card, Optional<MigProfile> profile, Owner owner) {
        String text() {
            ArrayNode fields = Json.object().arrayNode();
            Stream.of(
                            card.id(),
                            card.model().map(CardModel::name),
                            card.node(),
                            card.cluster(),
                            profile.map(MigProfile::toString))
                    .forEach(value -> fields.add(value.orElse(null)));
            new TreeMap<>(owner.labels().asMap())
                    .forEach((name, value) -> fields.add(name).add(value));
            return Json.compact(fields);
        }
    }

    private LedgerDigest() {}

    /** Digests the times at which each holder's share changed, and each card's unallocated time by day, so it does not depend on how holdings are split. */
    static String of(Ledger ledger) {
        Map<Held, SortedMap<Long, Long>> changes = new HashMap<>();

        ledger.holdings().forEach(holding -> {
            SortedMap<Long, Long> own = changes.computeIfAbsent(
                    new Held(holding.card(), holding.profile(), holding.owner()), it -> new TreeMap<>());
            long parts = (long) holding.share().parts() * holding.count();
            own.merge(holding.window().start().toEpochMilli(), parts, Long::sum);
            own.merge(holding.window().end().toEpochMilli(), -parts, Long::sum);
        });
        changes.values().forEach(own -> own.values().removeIf(change -> change == 0));
        ArrayNode all = Json.object().arrayNode();
        changes.entrySet().stream()
                .map(it -> it.getKey().text() + it.getValue())
                .sorted()
                .forEach(all::add);
        ledger.by("cluster", "node", "model", "card", "day").forEach((key, usage) -> {
            key.values().forEach(all::add);
            Stream.of(usage.unallocated(), usage.unobserved())
                    .forEach(time -> all.add(time.map(GpuTime::partMillis).orElse(null)));
        });
        return JsonDigest.of(all);
    }
}
