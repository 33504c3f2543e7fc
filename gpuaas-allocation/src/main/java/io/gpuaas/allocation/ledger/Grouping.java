package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.ledger.Dimension.Condition;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sums rows by some dimensions, between each two of some times. A group's key has four parts. The card and period parts
 * select the pool of capacity that the group is measured against. The profile and owner parts only select holders
 * within that pool.
 */
final class Grouping {
    private final List<Dimension> dimensions;
    private final List<Condition> conditions;
    private final Periods cuts;
    private final Periods allPeriods;
    private final KeyPart cards;
    private final KeyPart periods;
    private final KeyPart profiles;
    private final KeyPart owners;

    /** The pools of the time from each cut to the next. */
    private final List<Map<Long, PoolSums>> poolsByCut;

    /** Rows come card by card, so most are in the same pool as the previous row. */
    private @Nullable PoolSums latestPool;

    private int latestPeriod;

    /** A cache of groups, indexed by the low bits of the owner part. Most rows belong to one of a few groups. */
    private final @Nullable GroupSums[] recent = new GroupSums[256];

    /** The capacity that has the same card and period parts, and the groups of holders on it. */
    private record PoolSums(int cards, int period, CapacitySums capacity, Map<Long, GroupSums> groups) {
        PoolSums(int cards, int period, boolean lacksCapacity) {
            this(cards, period, new CapacitySums(lacksCapacity), new HashMap<>());
        }
    }

    private record GroupSums(PoolSums pool, int profile, int owner, UsageSums usage) {
        GroupSums plus(GroupSums other) {
            return new GroupSums(pool, profile, owner, usage.plus(other.usage));
        }
    }

    Grouping(List<Dimension> dimensions, List<Condition> conditions, Periods cuts) {
        this.dimensions = dimensions;
        this.conditions = conditions;
        this.cuts = cuts;
        this.allPeriods = cuts.cutFor(dimensions, conditions);
        this.cards = new KeyPart(it -> it instanceof Dimension.OfCardShare && !it.picksHolders());
        this.profiles = new KeyPart(it -> it instanceof Dimension.OfCardShare && it.picksHolders());
        this.periods = new KeyPart(Dimension.OfTime.class::isInstance);
        this.owners = new KeyPart(Dimension.OfOwner.class::isInstance);
        this.poolsByCut = Stream.<Map<Long, PoolSums>>generate(HashMap::new)
                .limit(cuts.count())
                .toList();
    }

    /**
     * The groups from one cut to another. With {@code ofHoldersOnly}, as when a dimension or a condition selects
     * holders, free time forms no group.
     */
    SortedMap<Key, Usage> sum(Span span, List<String> names, boolean ofHoldersOnly, boolean lacksCapacity) {
        Map<Long, PoolSums> pools = new HashMap<>();
        for (Map<Long, PoolSums> part : poolsByCut.subList(cuts.indexOf(span.start()), cuts.indexOf(span.end()))) {
            part.forEach((id, pool) -> {
                PoolSums all =
                        pools.computeIfAbsent(id, it -> new PoolSums(pool.cards(), pool.period(), lacksCapacity));
                all.capacity().add(pool.capacity());
                pool.groups().forEach((groupId, group) -> all.groups().merge(groupId, group, GroupSums::plus));
            });
        }
        SortedMap<Key, Usage> groups = new TreeMap<>();
        for (PoolSums pool : pools.values()) {
            CapacitySums.Totals capacity = pool.capacity().totals();
            for (GroupSums group : pool.groups().values()) {
                groups.put(
                        key(names, pool, group.profile(), group.owner()),
                        new Usage(group.usage(), capacity, ofHoldersOnly));
            }
            if (pool.groups().isEmpty() && (!ofHoldersOnly || names.isEmpty())) {
                groups.put(key(names, pool, 0, 0), new Usage(new UsageSums(), capacity, ofHoldersOnly));
            }
        }
        return groups;
    }

    void add(HoldingTable table) {
        RowScan scan = new RowScan(table, allPeriods, conditions);
        CardShare[] cardShares = scan.cardShares.toArray(CardShare[]::new);
        IntUnaryOperator cardIds = cards.idsIn(scan, cardShares.length);
        IntUnaryOperator profileIds = profiles.idsIn(scan, cardShares.length);
        IntUnaryOperator periodIds = periods.idsIn(scan, allPeriods.count());
        IntUnaryOperator ownerIds = owners.idsIn(scan, table.owners().size());
        scan.visitAll((row, period, from, to, counted) -> {
            int cardShare = table.cardShare(row);
            PoolSums pool = pool(cardIds.applyAsInt(cardShare), period, periodIds.applyAsInt(period));
            pool.capacity().add(table, row, cardShares[cardShare], from, to);
            if (counted) {
                group(pool, profileIds.applyAsInt(cardShare), ownerIds.applyAsInt(table.owner(row)))
                        .usage()
                        .add(table, row, cardShares[cardShare], from, to);
            }
        });
    }

    private PoolSums pool(int cardsId, int period, int periodId) {
        PoolSums pool = latestPool;
        if (pool == null || pool.cards() != cardsId || latestPeriod != period) {
            pool = poolsByCut
                    .get(cuts.indexOf(allPeriods.start(period)))
                    .computeIfAbsent(pair(cardsId, periodId), id -> new PoolSums(cardsId, periodId, false));
            latestPool = pool;
            latestPeriod = period;
        }
        return pool;
    }

    @SuppressWarnings("ReferenceEquality") // a pool's sums are its own
    private GroupSums group(PoolSums pool, int profile, int owner) {
        GroupSums group = recent[owner & (recent.length - 1)];
        if (group == null || group.pool() != pool || group.profile() != profile || group.owner() != owner) {
            group = pool.groups()
                    .computeIfAbsent(pair(profile, owner), id -> new GroupSums(pool, profile, owner, new UsageSums()));
            recent[owner & (recent.length - 1)] = group;
        }
        return group;
    }

    /** Multiplying by an odd number keeps pairs distinct and spreads their hash codes, unlike a plain shift. */
    private static long pair(int high, int low) {
        return ((long) high << 32 | low) * 0x9e3779b97f4a7c15L;
    }

    private Key key(List<String> names, PoolSums pool, int profile, int owner) {
        List<@Nullable String> values = new ArrayList<>(Collections.nCopies(names.size(), ""));
        cards.putValues(pool.cards(), values);
        periods.putValues(pool.period(), values);
        profiles.putValues(profile, values);
        owners.putValues(owner, values);
        return new Key(names, values);
    }

    /** Numbers the distinct values that card shares, periods or owners have for some of the dimensions. */
    private final class KeyPart {
        private final int[] positions;
        private final Map<List<@Nullable String>, Integer> ids = new HashMap<>();
        private final List<List<@Nullable String>> valuesById = new ArrayList<>();

        KeyPart(Predicate<Dimension> isOwn) {
            this.positions = IntStream.range(0, dimensions.size())
                    .filter(i -> isOwn.test(dimensions.get(i)))
                    .toArray();
        }

        /** Gives the id for the index of a card share, period or owner in one table. */
        IntUnaryOperator idsIn(RowScan scan, int count) {
            int[] idsPlusOne = new int[positions.length == 0 ? 0 : count];
            Map<List<Integer>, Integer> byValueIds = new HashMap<>();
            return index -> {
                if (idsPlusOne.length > 0 && idsPlusOne[index] == 0) {
                    idsPlusOne[index] = 1 + find(scan, index, byValueIds);
                }
                return idsPlusOne.length == 0 ? 0 : idsPlusOne[index] - 1;
            };
        }

        /** Comparing value ids avoids creating a string for each pod. */
        private int find(RowScan scan, int index, Map<List<Integer>, Integer> byValueIds) {
            List<Integer> valueIds = new ArrayList<>(positions.length);
            for (int position : positions) {
                if (dimensions.get(position) instanceof Dimension.OfOwner label) {
                    valueIds.add(label.valueId(index, scan.table));
                }
            }
            Integer id = byValueIds.get(valueIds);
            if (id == null || valueIds.isEmpty()) {
                id = idOf(scan, index);
                byValueIds.put(valueIds, id);
            }
            return id;
        }

        private int idOf(RowScan scan, int index) {
            List<@Nullable String> values = new ArrayList<>(positions.length);
            for (int position : positions) {
                values.add(scan.value(dimensions.get(position), index));
            }
            Integer id = ids.putIfAbsent(values, ids.size());
            if (id == null) {
                valuesById.add(values);
            }
            return id == null ? ids.size() - 1 : id;
        }

        void putValues(int id, List<@Nullable String> key) {
            for (int i = 0; i < positions.length; i++) {
                key.set(positions[i], valuesById.get(id).get(i));
            }
        }
    }
}
