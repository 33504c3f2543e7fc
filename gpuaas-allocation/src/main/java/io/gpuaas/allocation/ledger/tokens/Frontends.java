package io.gpuaas.allocation.ledger.tokens;

import io.gpuaas.allocation.ledger.table.TokenKey;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** Chooses between a model's frontends and the engines behind them, which count the same requests. */
public final class Frontends {
    private Frontends() {}

    /**
     * Returns the servers that count. In each namespace those are the frontends, unless the engines counted clearly more, as when
     * some requests go around the frontends.
     *
     * @param placeOf a server's cluster and namespace
     * @param load how much a group counted, with each request once
     */
    public static <T extends PrefillPool.Engine> List<T> counting(
            List<T> servers, Function<T, Object> placeOf, ToLongFunction<List<T>> load) {
        if (servers.stream().noneMatch(Frontends::includes)) {
            return servers;
        }
        List<T> counting = new ArrayList<>();
        for (List<T> together :
                servers.stream().collect(Collectors.groupingBy(placeOf)).values()) {
            List<T> frontends = together.stream().filter(Frontends::includes).toList();
            List<T> engines = together.stream().filter(it -> !includes(it)).toList();
            counting.addAll(
                    !frontends.isEmpty()
                                    && PrefillPool.isAtMostAbout(load.applyAsLong(engines), load.applyAsLong(frontends))
                            ? frontends
                            : engines);
        }
        return counting;
    }

    public static boolean includes(PrefillPool.Engine server) {
        return server.role().equals(TokenKey.FRONTEND);
    }
}
