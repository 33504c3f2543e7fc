package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.GpuResources;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The times at which a card's rows must end, so that each holder gets the activity of its own time. Activity is stored per
 * quarter hour, so splitting a row afterwards could only divide it in proportion.
 */
public final class RowBoundaries {
    private static final Span ALWAYS = new Span(Long.MIN_VALUE, Long.MAX_VALUE);

    /** For samples that are not joined with lifecycles. */
    public static final RowBoundaries NONE = new RowBoundaries(List.of(), List.of(), Long.MAX_VALUE);

    private final long[] ofNode;
    private final long[] all;
    private final List<Lifetime> lifetimes;

    /** The hash of each lifetime's name in the high half, and its index in the low. A map would take twenty times the memory. */
    private final long[] byName;

    private final Set<String> cardsSeen = new HashSet<>();

    /** The node's capacity. Once the exporter has shown this many cards, none of them is shared. */
    private final long cardsIfWhole;

    RowBoundaries(List<Long> nodeEdges, List<Lifetime> lifetimes, long cardsIfWhole) {
        LongStream.Builder ofNode = LongStream.builder();
        LongStream.Builder all = LongStream.builder();
        nodeEdges.forEach(edge -> ofNode.andThen(all).accept(edge));
        this.lifetimes = lifetimes;
        this.byName = new long[lifetimes.size()];
        for (int i = 0; i < byName.length; i++) {
            Lifetime lifetime = lifetimes.get(i);
            lifetime.forEachChange(all);
            byName[i] = (long) DcgmDialect.workloadName(lifetime.identity()).hashCode() << Integer.SIZE | i;
        }
        Arrays.sort(byName);
        this.ofNode = Times.within(ALWAYS, ofNode);
        this.all = Times.within(ALWAYS, all);
        this.cardsIfWhole = cardsIfWhole;
    }

    /** The node's largest capacity of plain GPUs, or {@code Long.MAX_VALUE} if it also offers anything else. */
    static long cardsIfWhole(NodeHistory node) {
        return node.allFacts()
                .mapToLong(facts -> facts.cards().isEmpty()
                                && Set.of(GpuResources.GPU)
                                        .containsAll(facts.capacity().keySet())
                        ? facts.capacity().getOrDefault(GpuResources.GPU, 0L)
                        : Long.MAX_VALUE)
                .max()
                .orElse(0);
    }

    void addCard(Card card) {
        card.id().ifPresent(cardsSeen::add);
    }

    /** The next boundary. {@code holder} is the card's only holder, or null. Other pods do not affect an exclusive card. */
    public long after(long time, @Nullable Labels holder) {
        if (holder != null && cardsSeen.size() >= cardsIfWhole) {
            String name = DcgmDialect.workloadName(holder);
            int found = Arrays.binarySearch(byName, (long) name.hashCode() << Integer.SIZE);
            for (int at = found >= 0 ? found : -found - 1;
                    at < byName.length && byName[at] >> Integer.SIZE == name.hashCode();
                    at++) {
                Lifetime lifetime = lifetimes.get((int) byName[at]);
                if (lifetime.held().contains(time)
                        && time < lifetime.certainUntil()
                        && lifetime.mayBe(holder)
                        && lifetime.demand().reservation().isEmpty()
                        && DcgmDialect.workloadName(lifetime.identity()).equals(name)) {
                    long[] next = {Times.after(ofNode, time)};
                    lifetime.forEachChange(change -> next[0] = change > time ? Math.min(next[0], change) : next[0]);
                    return next[0];
                }
            }
        }
        return Times.after(all, time);
    }
}
