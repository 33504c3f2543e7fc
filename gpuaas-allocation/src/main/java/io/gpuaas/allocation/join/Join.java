package io.gpuaas.allocation.join;

import io.gpuaas.allocation.lifecycle.Job;
import io.gpuaas.allocation.lifecycle.Lifecycles;
import io.gpuaas.allocation.lifecycle.NodeHistory;
import io.gpuaas.allocation.lifecycle.Tenure;
import io.gpuaas.allocation.store.Books;
import io.gpuaas.allocation.store.Doubts;
import io.gpuaas.allocation.store.Extent;
import io.gpuaas.allocation.store.Note;
import io.gpuaas.allocation.store.Span;
import io.gpuaas.metrics.dcgm.DcgmDialect;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.internal.Texts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Lifecycles beat samples for ownership, holder by holder and moment by moment.
 *
 * <p>Why the books balance: each node is cut at every change in either source. Between two cuts its cards are counted
 * once, its holders are fitted into them, and what is left is written as vacant.
 */
public final class Join {
    /** How much is metered on each side of the window, to see where the pods at its edges are. */
    public static final long MARGIN = Stay.SIGHT;

    record Settings(
            Span window,
            long maxGap,
            long maxSilence,
            long now,
            boolean hasJobs,
            MigShares migShares,
            Set<String> targetLabels) {}

    private final Lifecycles lifecycles;
    private final Settings settings;
    private final NodeNames<NodeHistory> names;
    private final JobSpread spread;
    private final Map<List<?>, Cuts> cuts = new HashMap<>();
    private final Map<JobSpread.Place, List<Tenure>> jobsOfNodes = new HashMap<>();
    private final List<Note> notes = new ArrayList<>();

    public Join(Lifecycles lifecycles, Span window, long maxGap, long maxSilence, long now, MigShares migShares) {
        this.lifecycles = lifecycles;
        this.settings =
                new Settings(window, maxGap, maxSilence, now, !lifecycles.jobs().isEmpty(), migShares, new HashSet<>());
        this.names = new NodeNames<>(lifecycles.nodesOfExporters());
        lifecycles.nodes().forEach(node -> names.add(node.cluster(), node.name(), node));
        this.spread = new JobSpread(lifecycles.jobs());
        for (Job job : lifecycles.jobs()) {
            spread.placesOf(job)
                    .forEach(place -> jobsOfNodes
                            .computeIfAbsent(place, key -> new ArrayList<>())
                            .add(job.tenure()));
        }
    }

    /** The cards of a node share their cuts. */
    public Cuts cutsOf(Card card) {
        Optional<NodeHistory> node = names.find(card);
        Optional<JobSpread.Place> place = spread.placeOf(card);
        Cuts own = cuts.computeIfAbsent(List.of(node.map(it -> List.of(it.cluster(), it.name())), place), key -> {
            List<Long> edges = new ArrayList<>(
                    List.of(settings.window().start(), settings.window().end()));
            List<Tenure> tenures = new ArrayList<>(place.map(jobsOfNodes::get).orElse(List.of()));
            node.ifPresent(it -> {
                edges.addAll(NodeView.edgesOf(it));
                tenures.addAll(it.tenures());
            });
            return new Cuts(edges, tenures, node.map(Cuts::cardsIfWhole).orElse(0L));
        });
        own.meet(card);
        return own;
    }

    /** Whether the lifecycles settle what the exporter left in doubt. */
    public boolean settles(Finding.Code doubt, Card card) {
        return doubt == Finding.Code.SHARED_CARD
                || (doubt == Finding.Code.CARD_ABSENT
                        && names.find(card).filter(NodeHistory::showsGpus).isPresent());
    }

    /** The target's labels are those, as {@code name=value}, that free cards have too. */
    public Books book(Books sampled, Set<String> targetLabels, Doubts doubts) {
        cuts.clear();
        settings.targetLabels().addAll(targetLabels);
        List<NodeHistory> nodes = spread.onto(lifecycles.nodes(), lifecycles.jobs(), sampled);
        Hosts hosts = new Hosts(sampled, nodes, lifecycles.nodesOfExporters());
        Books books = new Books();
        List<NodeHistory> unwatched = new ArrayList<>();
        for (int i = 0; i < nodes.size(); i++) {
            List<Hosts.Host> own = hosts.matched.getOrDefault(i, List.of());
            sweepOf(nodes.get(i), hosts.rowsOf(own), doubts).book(sampled, books);
            if (nodes.get(i).showsGpus()
                    && own.stream().allMatch(host -> host.name().isEmpty())) {
                unwatched.add(nodes.get(i));
            }
        }
        List<String> doubtful = new ArrayList<>();
        for (Hosts.Host host : hosts.unmatched) {
            List<Sampled> rows = hosts.rowsOf(List.of(host));
            List<NodeHistory> possible = unwatched.stream()
                    .filter(node -> Extent.mayBeOneCluster(node.cluster(), host.cluster()))
                    .toList();
            if (!possible.isEmpty() && host.isNameless()) {
                rows = withoutVacancies(rows, possible.get(0).watched());
            } else if (!possible.isEmpty()
                    && rows.stream().noneMatch(row -> row.labels().get(DcgmDialect.SLURM_JOB) != null)) {
                doubtful.add(host.name());
            }
            new NodeSweep(NodeHistory.unlisted(host.cluster(), host.name(), List.of()), rows, settings, doubts)
                    .book(sampled, books);
        }
        noteUnmatched(doubtful, unwatched);
        if (sampled.rows() > 0 && lifecycles.kind() == Lifecycles.Kind.SERIES) {
            noteUnseenMargin();
        }
        return books;
    }

    private NodeSweep sweepOf(NodeHistory node, List<Sampled> rows, Doubts doubts) {
        try {
            return new NodeSweep(node, rows, settings, doubts);
        } catch (BadInputException e) {
            if (lifecycles.kind() != Lifecycles.Kind.LIVE_OBJECTS) {
                throw e;
            }
            notes.add(Note.of(
                    settings.window(),
                    Finding.Code.NOT_BOOKED,
                    "The node " + Texts.excerpt(node.name())
                            + " is billed only as its exporter shows it, if it has one.",
                    String.valueOf(e.getMessage())));
            return new NodeSweep(NodeHistory.unlisted(node.cluster(), node.name(), List.of()), rows, settings, doubts);
        }
    }

    /** The cards of a host with no name of its own are counted already, as some node's. */
    private static List<Sampled> withoutVacancies(List<Sampled> rows, List<Span> watched) {
        return rows.stream()
                .flatMap(row -> (row.seat().isHeld()
                                ? List.of(row.span())
                                : row.span().without(watched))
                        .stream().map(span -> new Sampled(row.row(), row.seat(), span, row.holder(), row.labels())))
                .sorted(Comparator.comparing(Sampled::span, Span.BY_START))
                .toList();
    }

    /** A final day that later samples changed would conflict with itself when it is metered again. */
    private void noteUnseenMargin() {
        Span open = new Span(settings.now() - MARGIN, Long.MAX_VALUE).within(settings.window());
        if (!open.isEmpty()) {
            notes.add(Note.of(
                    open,
                    Finding.Code.PROVISIONAL,
                    "The exporter may yet show which cards the pods at the window's end were on, so the figures may change.",
                    "Meter again " + Texts.duration(Duration.ofMillis(MARGIN)) + " after the window's end."));
        }
    }

    private void noteUnmatched(List<String> hosts, List<NodeHistory> nodes) {
        if (!hosts.isEmpty()) {
            notes.add(Note.of(
                    settings.window(),
                    Finding.Code.NODES_UNMATCHED,
                    "dcgm-exporter reports hosts that Kubernetes does not list (" + Texts.some(hosts)
                            + "), and Kubernetes lists GPU"
                            + " nodes with no exporter ("
                            + Texts.some(nodes.stream().map(NodeHistory::name).toList())
                            + "). If these are the same machines, their capacity counts twice.",
                    "Set NODE_NAME in the exporter's pods, so that its Hostname is the node's name."));
        }
    }

    /** Complete once the books are. */
    public List<Note> notes() {
        return Stream.concat(lifecycles.notes().stream(), notes.stream()).toList();
    }
}
