package io.gpuaas.cost.books;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.cost.file.Trees;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.party.Owner;
import io.gpuaas.model.quantity.GpuTime;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** SHA-256 digests, which tell whether a closed statement or its ledger is the same as before. */
final class Digests {
    private record Held(Card card, Optional<MigProfile> profile, Owner owner) {
        String text() {
            ArrayNode fields = Trees.object().arrayNode();
            Stream.of(
                            card.id(),
                            card.model().map(CardModel::name),
                            card.node(),
                            card.cluster(),
                            profile.map(MigProfile::toString))
                    .forEach(value -> fields.add(value.orElse(null)));
            new TreeMap<>(owner.labels().asMap())
                    .forEach((name, value) -> fields.add(name).add(value));
            return Trees.compact(fields);
        }
    }

    private Digests() {}

    /** Spaces and line ends do not count. */
    static String of(JsonNode tree) {
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256")
                            .digest(Trees.compact(tree).getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Covers who held what for how long and when, and the fleet's time. It is the same wherever holdings are cut. */
    static String of(Ledger ledger) {
        Map<Held, List<BigInteger>> moments = new HashMap<>();
        ledger.holdings().forEach(holding -> {
            BigInteger time = holding.gpuTime().partMillis();
            long twiceTheMiddle = holding.window().start().toEpochMilli()
                    + holding.window().end().toEpochMilli();
            moments.merge(
                    new Held(holding.card(), holding.profile(), holding.owner()),
                    List.of(time, time.multiply(BigInteger.valueOf(twiceTheMiddle))),
                    (one, other) ->
                            List.of(one.get(0).add(other.get(0)), one.get(1).add(other.get(1))));
        });
        ArrayNode all = Trees.object().arrayNode();
        moments.entrySet().stream()
                .map(it -> it.getKey().text() + it.getValue())
                .sorted()
                .forEach(all::add);
        Stream.of(ledger.usage().unallocated(), ledger.usage().unobserved())
                .forEach(time -> all.add(time.map(GpuTime::partMillis).orElse(null)));
        return of(all);
    }
}
