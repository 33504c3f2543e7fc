package io.gpuaas.allocation.queue;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The order in which a cycle handles heads under fair sharing. It changes as the cycle admits them. */
final class FairOrder {
    /** A head, with the share that a queue or cohort above it would have if it were admitted. */
    private record Entrant(Nomination head, boolean borrows, Shares.Share share) {}

    private static final Comparator<Entrant> FIRST = Comparator.comparing(Entrant::borrows)
            .thenComparing(Entrant::share)
            .thenComparing(it -> it.head().head, QueuedWorkload.BY_PRIORITY_AND_AGE);

    private FairOrder() {}

    /** The next of the heads that are left, from the cohort tree of the first. */
    static Nomination next(List<Nomination> heads) {
        return heads.size() == 1 ? heads.get(0) : winner(heads.get(0).queue.node.root(), heads);
    }

    /** Each child of a cohort sends its own winner, and the child with the lowest share wins. */
    private static Nomination winner(QuotaNode node, List<Nomination> heads) {
        Map<QuotaNode, List<Nomination>> byChild = new LinkedHashMap<>();
        for (Nomination head : heads) {
            QuotaNode child = head.queue.node;
            while (child.parent != null && child.parent != node) {
                child = child.parent;
            }
            if (child.parent != null) {
                byChild.computeIfAbsent(child, it -> new ArrayList<>(1)).add(head);
            }
        }
        return byChild.entrySet().stream()
                .map(it -> entrant(
                        it.getKey(),
                        it.getValue().size() == 1 ? it.getValue().get(0) : winner(it.getKey(), it.getValue())))
                .min(FIRST)
                .map(Entrant::head)
                .orElse(heads.get(0));
    }

    private static Entrant entrant(QuotaNode child, Nomination head) {
        head.queue.node.add(head.usage, 1);
        Entrant entrant = new Entrant(
                head, child.borrowsAny(head.usage.withoutZeros().slots), head.queue.quotas.shares.of(child));
        head.queue.node.add(head.usage, -1);
        return entrant;
    }
}
