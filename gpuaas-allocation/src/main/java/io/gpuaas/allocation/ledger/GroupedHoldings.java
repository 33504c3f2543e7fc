package io.gpuaas.allocation.ledger;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A view's holdings by group. The first group that is asked for sorts the rows into all of them, in one pass. */
final class GroupedHoldings {
    private record Index(RowScan scan, Map<Key, long[]> rowsAndPeriods) {}

    private final List<String> names;
    private final List<Dimension> dimensions;
    private final Supplier<RowScan> newScan;
    private @Nullable Index index;

    GroupedHoldings(List<String> names, List<Dimension> dimensions, Supplier<RowScan> newScan) {
        this.names = names;
        this.dimensions = dimensions;
        this.newScan = newScan;
    }

    Stream<Holding> of(Key key) {
        Index all = index();
        return Arrays.stream(all.rowsAndPeriods().getOrDefault(key, new long[0]))
                .mapToObj(it -> all.scan().holding((int) (it >>> 32), (int) it));
    }

    private synchronized Index index() {
        if (index == null) {
            RowScan scan = newScan.get();
            Map<Key, LongStream.Builder> groups = new HashMap<>();
            scan.visitAll((row, period, from, to, counted) -> {
                if (counted) {
                    groups.computeIfAbsent(scan.key(names, dimensions, row, period), key -> LongStream.builder())
                            .add((long) row << 32 | period);
                }
            });
            index = new Index(
                    scan,
                    groups.entrySet().stream()
                            .collect(Collectors.toMap(
                                    Map.Entry::getKey,
                                    it -> it.getValue().build().toArray())));
        }
        return index;
    }
}
