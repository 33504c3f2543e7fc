package io.gpuaas.allocation.ledger.tokens;

import io.gpuaas.allocation.ledger.table.TokenKey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** Chooses between a model's frontends and the engines behind them, which count the same requests. */
public final class Frontends {
    private Frontends() {}

    /**
     * Returns the servers that count. In each namespace those are the frontends, unless the engines counted clearly more, as when
     * some requests go around the frontends. Frontends with no engine beside them stand before their cluster's engines that have none.
     *
     * @param placeOf a server's cluster and namespace
     * @param load how much a group counted, with each request once
     */
    public static <T extends PrefillPool.Engine> List<T> counting(
            List<T> servers, Function<T, List<String>> placeOf, ToLongFunction<List<T>> load) {
        return groups(servers, placeOf).stream()
                .flatMap(it -> (it.frontendsCount(load) ? it.frontends() : it.engines()).stream())
                .toList();
    }

    /** Frontends, and the engines behind them. Either may be empty. */
    record Group<T>(List<T> frontends, List<T> engines) {
        boolean frontendsCount(ToLongFunction<List<T>> load) {
            return !frontends.isEmpty()
                    && PrefillPool.isAtMostAbout(load.applyAsLong(engines), load.applyAsLong(frontends));
        }
    }

    static <T extends PrefillPool.Engine> List<Group<T>> groups(List<T> servers, Function<T, List<String>> placeOf) {
        if (servers.stream().noneMatch(Frontends::includes)) {
            return List.of(new Group<>(List.of(), servers));
        }
        Map<List<String>, Group<T>> groups = new LinkedHashMap<>();
        servers.stream().collect(Collectors.groupingBy(placeOf)).forEach((place, together) -> {
            boolean hasBoth =
                    together.stream().map(Frontends::includes).distinct().count() == 2;
            Group<T> group = groups.computeIfAbsent(
                    hasBoth ? place : place.subList(0, 1), it -> new Group<>(new ArrayList<>(), new ArrayList<>()));
            together.forEach(it -> (includes(it) ? group.frontends() : group.engines()).add(it));
        });
        return List.copyOf(groups.values());
    }

    public static boolean includes(PrefillPool.Engine server) {
        return server.role().equals(TokenKey.FRONTEND);
    }
}
