package io.gpuaas.allocation.meter.logs;

import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.ledger.table.TokenCount;
import io.gpuaas.allocation.ledger.table.TokenKey;
import io.gpuaas.allocation.ledger.table.TokenWriter;
import io.gpuaas.allocation.ledger.tokens.LogRole;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Turns logged requests into token rows, by model and tenant. */
public final class LoggedTokens {
    private final TokenWriter tokens = new TokenWriter();

    /** By tenant number, a pair: the first model that it used, and that key's id plus one. Most tenants use one model. */
    private int[] firstKeys = new int[16];

    private final Map<Long, Integer> otherKeys = new HashMap<>();

    /** Keeps the JIT from removing the prefetching reads, which let cache misses overlap. */
    long prefetched;

    private LoggedTokens() {}

    public static LedgerData read(LogFiles log, Window window) {
        LoggedTokens logged = new LoggedTokens();
        List<DatedFinding> notes = LogReader.readTokens(log, window, logged::add);
        HoldingTable table = new HoldingTable();
        table.addCounts(logged.tokens.finish());
        return LedgerData.of(table, window, MeteredPeriod.Kind.LOG, new FindingCollector(Span.of(window)), notes);
    }

    private void add(List<LoggedRequest> requests) {
        int[] keys = new int[requests.size()];
        for (LoggedRequest request : requests) {
            prefetched += firstKeys[Math.min(2 * request.tenant.number, firstKeys.length - 1)];
        }
        Arrays.setAll(keys, i -> requests.get(i).isBilled() ? keyOf(requests.get(i)) : -1);
        for (int key : keys) {
            prefetched += key < 0 ? 0 : tokens.touch(key);
        }
        for (int i = 0; i < keys.length; i++) {
            LoggedRequest request = requests.get(i);
            if (keys[i] >= 0) {
                tokens.add(keys[i], request.time, TokenCount.INPUT, request.input);
                tokens.add(keys[i], request.time, TokenCount.CACHED, request.cached);
                tokens.add(keys[i], request.time, TokenCount.OUTPUT, request.output);
                tokens.add(keys[i], request.time, LogRole.REQUESTS, request.isContinuation ? 0 : 1);
            }
            if (!(request.hasInput && request.hasOutput) && request.needsCounts()) {
                mark(request, new LogRole(request.group(), !request.hasInput, !request.hasOutput, false));
            } else if (request.suppliesInput || request.suppliesOutput) {
                mark(request, new LogRole(request.group(), request.suppliesInput, request.suppliesOutput, true));
            }
        }
    }

    private void mark(LoggedRequest request, LogRole role) {
        tokens.add(idOf(request, role), request.time, LogRole.REQUESTS, 1);
    }

    private int keyOf(LoggedRequest request) {
        if (!request.group.isEmpty()) {
            return lookUp(request);
        }
        int at = 2 * request.tenant.number;
        if (at >= firstKeys.length) {
            firstKeys = Arrays.copyOf(firstKeys, 2 * at);
        }
        if (firstKeys[at + 1] == 0) {
            firstKeys[at] = request.model.number;
            firstKeys[at + 1] = lookUp(request) + 1;
        }
        return firstKeys[at] == request.model.number
                ? firstKeys[at + 1] - 1
                // An odd multiplier keeps the pairs distinct and spreads their hash codes.
                : otherKeys.computeIfAbsent(
                        ((long) request.model.number << 32 | request.tenant.number) * 0x9e3779b97f4a7c15L,
                        pair -> lookUp(request));
    }

    private int lookUp(LoggedRequest request) {
        return idOf(request, LogRole.ofGroup(request.group()));
    }

    private int idOf(LoggedRequest request, LogRole role) {
        return tokens.idOf(new TokenKey(TokenKey.Source.LOG, "", request.model(), request.tenant(), role.text()));
    }
}
