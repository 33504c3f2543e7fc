package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.model.hardware.Card;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The rows metered from the exporters. If they will be joined with records, each host has a table of its own, so that its
 * memory is free again once its node is joined.
 */
public final class HostTables {
    private final Map<Optional<Hosts.Host>, HoldingTable> tables = new LinkedHashMap<>();
    private final boolean byHost;

    public HostTables(boolean byHost) {
        this.byHost = byHost;
    }

    public HoldingTable of(Card card) {
        return tables.computeIfAbsent(
                byHost ? Optional.of(Hosts.Host.of(card)) : Optional.empty(), host -> new HoldingTable());
    }

    public List<HoldingTable> all() {
        return List.copyOf(tables.values());
    }

    /** Gives up the tables, so that only the caller keeps them in memory. */
    List<HoldingTable> take() {
        List<HoldingTable> all = all();
        tables.clear();
        return all;
    }
}
