package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.RowCopier;
import io.gpuaas.allocation.meter.lifecycle.Lifecycles;
import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.allocation.meter.lifecycle.SiteResources;
import io.gpuaas.allocation.meter.lifecycle.SlurmJob;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.GpuLabels;
import io.gpuaas.metrics.dialect.GpuResources;
import io.gpuaas.metrics.dialect.MigProfiles;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Joins lifecycle records with the exporters' rows. Records decide ownership, holder by holder and moment by moment. Even
 * with no records, it marks as unobserved whatever the samples cannot show.
 *
 * <p>Why the ledger balances: each node's time is cut at every change in either source. Between two cuts its cards are
 * counted once, its holders are fitted into them, and the remainder is written as vacant.
 */
public final class LifecycleJoin {
    /** How much extra is metered on each side of the window, to find the cards of the pods at its edges. */
    public static final long MARGIN = ObservedWorkload.REACH_MILLIS;

    /** The meter's settings, with times in milliseconds. */
    public record Settings(
            Span window,
            long maxGap,
            long maxOutage,
            long now,
            MigShares migShares,
            SiteResources site,
            Lifecycles.Kind kind,
            boolean hasJobs) {}

    /** The exporters' rows, and the further queries that the join may make of their store. */
    public interface Exporters {
        Exporters NONE = new Exporters() {};

        default HostTables tables() {
            return new HostTables(false);
        }

        /** Does the tasks, perhaps several at once, and hands over their results in order on this thread. */
        default <T, R> void inOrder(List<T> tasks, Function<T, R> work, Consumer<R> use) {
            tasks.forEach(task -> use.accept(work.apply(task)));
        }

        /** The periods between scrapes in which the whole source is silent for over maxSilence. */
        default List<Span> silences() {
            return List.of();
        }

        /** When a machine had no scrape target while others were scraped, by one of its cards. */
        default Map<Card, List<Span>> stops() {
            return Map.of();
        }

        /** By card id, when the exporter that names its holders was down while another went on reporting it. */
        default Map<String, List<Span>> mappingOutages(long maxGap) {
            return Map.of();
        }

        /** Takes machines with no held row, each given as its cards. Returns those that are busy but never have a holder. */
        default Set<Set<String>> workWithoutHolders(Set<Set<String>> machines) {
            return Set.of();
        }

        /** The cards whose only exporters know neither pods nor jobs. */
        default Set<String> cardsWithUnknownHolders() {
            return Set.of();
        }

        /** On the given hosts, the nearest scrape of each card not in {@code scraped}, with the host's other cards then. */
        default HostTables nearestScrapes(Predicate<String> hosts, Set<String> scraped) {
            return new HostTables(false);
        }
    }

    /** A node to write. Its exporter's rows are looked up only then, since they take much memory. */
    private record Task(NodeHistory node, Supplier<NodeAllocator.Exporter> exporter) {}

    private record Written(HoldingTable rows, FindingCollector findings, Optional<DatedFinding> note) {}

    private final Lifecycles lifecycles;
    private final Settings settings;
    private final NodeNames<NodeHistory> names;
    private final JobSpread spread;
    private final Map<List<?>, RowBoundaries> cuts = new HashMap<>();
    private final Map<JobSpread.Place, List<Lifetime>> jobsOfNodes = new HashMap<>();
    private final List<DatedFinding> notes = new ArrayList<>();

    public LifecycleJoin(Lifecycles lifecycles, Settings settings) {
        this.lifecycles = lifecycles;
        this.settings = settings;
        this.names = new NodeNames<>(lifecycles.nodesOfExporters());
        lifecycles.nodes().forEach(node -> names.add(node.cluster(), node.name(), node));
        this.spread = new JobSpread(lifecycles.jobs());
        for (SlurmJob job : lifecycles.jobs()) {
            spread.placesOf(job)
                    .forEach(place -> jobsOfNodes
                            .computeIfAbsent(place, key -> new ArrayList<>())
                            .add(job.lifetime()));
        }
    }

    /** The row boundaries of a card, which all cards of a node share. */
    public RowBoundaries cutsOf(Card card) {
        Optional<NodeHistory> node = names.find(card);
        Optional<JobSpread.Place> place = spread.placeOf(card);
        RowBoundaries own =
                cuts.computeIfAbsent(List.of(node.map(it -> List.of(it.cluster(), it.name())), place), key -> {
                    List<Long> edges = new ArrayList<>(
                            List.of(settings.window().start(), settings.window().end()));
                    node.ifPresent(it -> edges.addAll(NodeView.edgesOf(it)));
                    List<Lifetime> jobs = place.map(jobsOfNodes::get).orElse(List.of());
                    return new RowBoundaries(
                            edges,
                            node.map(it -> it.with(jobs).lifetimes()).orElse(jobs),
                            node.map(RowBoundaries::cardsIfWhole).orElse(0L));
                });
        own.addCard(card);
        return own;
    }

    /** Whether the lifecycles resolve this finding about the exporter's samples, so that it can be dropped. */
    public boolean resolves(Finding.Code code, Card card) {
        return lifecycles.hasHolders()
                ? code == Finding.Code.SHARED_CARD
                        || (code == Finding.Code.CARD_ABSENT
                                && names.find(card)
                                        .filter(this::hasGpusInWindow)
                                        .isPresent())
                : code == Finding.Code.SHARED_CARD
                        && names.find(card)
                                .filter(node -> RowBoundaries.cardsIfWhole(node) > 0)
                                .isPresent();
    }

    /** Whether the records name and size every holder of this card throughout the window. */
    public boolean recordsAllHolders(Card card) {
        return names.find(card).filter(this::recordsAllHolders).isPresent();
    }

    private boolean recordsAllHolders(NodeHistory node) {
        return Span.totalLength(settings.window().within(node.watched()))
                        == settings.window().length()
                && settings.window().within(node.unseen()).isEmpty()
                && node.allFacts()
                        .anyMatch(it -> !it.capacity().isEmpty() && new GpuLabels(it.labels()).replicas() > 0);
    }

    private boolean hasGpusInWindow(NodeHistory node) {
        return node.showsGpus()
                && Stream.of(node.seen(), node.unseen()).flatMap(List::stream).anyMatch(settings.window()::overlaps);
    }

    public HoldingTable join(Exporters exporters, FindingCollector collector) {
        cuts.clear();
        exporters.tables().all().forEach(spread::learnFrom);
        List<NodeHistory> nodes = spread.onto(lifecycles.nodes(), lifecycles.jobs());
        Hosts hosts = new Hosts(exporters.tables().take(), nodes, lifecycles.nodesOfExporters());
        hosts.findingOnVaryingIds(settings.site().dialects(), lifecycles.hasHolders())
                .ifPresent(it -> notes.add(new DatedFinding(settings.window(), it)));
        Map<Hosts.Host, List<Span>> unmapped = UnmappedHosts.find(hosts, exporters, this::recordsAllHolders, settings);
        Set<Hosts.Host> plain = lifecycles.hasHolders() ? Set.of() : plainHosts(hosts, nodes, unmapped.keySet());
        HoldingTable table = new HoldingTable();
        if (!plain.isEmpty()) {
            // Without records, all hosts share one table.
            HoldingTable sampled = hosts.rowsOf(plain.iterator().next()).table();
            if (plain.equals(hosts.all())
                    && sampled.cardShares().stream().noneMatch(it -> MigProfiles.isPartition(it.profile()))
                    && ActivityCells.cellsOf(settings.window()).equals(settings.window())) {
                return sampled;
            }
            RowCopier copier = new RowCopier(sampled, table, CardShare::withoutPartition);
            plain.forEach(host ->
                    Arrays.stream(hosts.rowsOf(host).numbers()).forEach(row -> copier.copy(row, settings.window())));
        } else if (!lifecycles.hasHolders() && hosts.all().isEmpty()) {
            return table;
        }
        Hosts nearest = new Hosts(nearestScrapes(exporters, nodes, hosts).take(), nodes, lifecycles.nodesOfExporters());
        Map<List<String>, List<Span>> stops = new HashMap<>();
        exporters
                .stops()
                .forEach((card, spans) ->
                        names.find(card).ifPresent(node -> stops.put(List.of(node.cluster(), node.name()), spans)));
        List<NodeHistory> withoutExporter = new ArrayList<>();
        List<Task> tasks = new ArrayList<>();
        Set<String> unnamed = exporters.cardsWithUnknownHolders();
        for (int i = 0; i < nodes.size(); i++) {
            NodeHistory node = nodes.get(i);
            List<Hosts.Host> own =
                    hosts.of(i).stream().filter(host -> !plain.contains(host)).toList();
            List<Hosts.Host> ownNearest = nearest.of(i);
            if (lifecycles.hasHolders() || !own.isEmpty()) {
                List<Span> times = own.stream()
                        .flatMap(host -> unmapped.getOrDefault(host, List.of()).stream())
                        .toList();
                boolean knowsNoHolders =
                        !unnamed.isEmpty() && !own.isEmpty() && unnamed.containsAll(hosts.cardsOf(own));
                tasks.add(new Task(
                        node,
                        () -> new NodeAllocator.Exporter(
                                hosts.take(own),
                                nearest.take(ownNearest),
                                times,
                                silencesOf(node, stops, exporters),
                                knowsNoHolders)));
            }
            if (hasGpusInWindow(node)
                    && own.stream().allMatch(host -> host.name().isEmpty())) {
                withoutExporter.add(node);
            }
        }
        Set<Hosts.Host> ambiguous = ConcurrentHashMap.newKeySet();
        NamelessCards nameless =
                new NamelessCards(withoutExporter, settings.site().dialects());
        for (Hosts.Host host : hosts.unmatched) {
            if (!plain.contains(host)) {
                tasks.add(new Task(
                        NodeHistory.unlisted(host.cluster(), host.name(), List.of()),
                        () -> new NodeAllocator.Exporter(
                                nameless.rowsOf(host, hosts.take(List.of(host)), ambiguous),
                                List.of(),
                                unmapped.getOrDefault(host, List.of()),
                                exporters.silences(),
                                false)));
            }
        }
        exporters.inOrder(tasks, task -> write(task.node(), task.exporter().get()), written -> {
            IntStream.range(0, written.rows().rows())
                    .forEach(new RowCopier(written.rows(), table, CardShare::withoutPartition)::copy);
            written.findings().all().forEach(collector::add);
            written.note().ifPresent(notes::add);
        });

        noteUnmatched(
                hosts.unmatched.stream()
                        .filter(ambiguous::contains)
                        .map(Hosts.Host::name)
                        .toList(),
                withoutExporter);
        if (nameless.surplus() > 0) {
            notes.add(DatedFinding.of(
                    settings.window(),
                    Finding.Code.NODES_UNMATCHED,
                    "Exporters report " + Texts.count(nameless.surplus(), "more card")
                            + " with no node's name than the nodes with no exporter have. Their free time is in no figure.",
                    "Have the scrape add a node label."));
        }
        if (!hosts.all().isEmpty() && lifecycles.kind() == Lifecycles.Kind.SERIES && lifecycles.hasHolders()) {
            noteUnseenMargin();
        }
        return table;
    }

    /** While kube-state-metrics is down, only its scrape targets show that a node was stopped. A pod that outlasts that shows otherwise. */
    private static List<Span> silencesOf(NodeHistory node, Map<List<String>, List<Span>> stops, Exporters exporters) {
        List<Span> silences = new ArrayList<>(exporters.silences());
        for (Span stop : stops.getOrDefault(List.of(node.cluster(), node.name()), List.of())) {
            if (node.lifetimes().stream()
                    .noneMatch(pod -> pod.held().within(stop).equals(stop))) {
                silences.addAll(stop.within(node.unseen()));
            }
        }
        return Span.joined(silences, 0);
    }

    /** When there are no records of holders: the hosts whose rows can be copied unchanged. */
    private Set<Hosts.Host> plainHosts(Hosts hosts, List<NodeHistory> nodes, Set<Hosts.Host> unmapped) {
        Set<Hosts.Host> plain = new LinkedHashSet<>(hosts.all());
        plain.removeIf(host -> unmapped.contains(host)
                || !hosts.isPlain(host)
                || settings.site().meaningOf(GpuResources.GPU, host.name()).isPresent());
        for (int i = 0; i < nodes.size(); i++) {
            if (!plain.containsAll(hosts.of(i))
                    || RowBoundaries.cardsIfWhole(nodes.get(i))
                            > hosts.cardsOf(hosts.of(i)).size()) {
                hosts.of(i).forEach(plain::remove);
            }
        }
        return plain;
    }

    /** A node's model, and without labels its card count, come from its exporter, even in a window inside an outage. */
    private HostTables nearestScrapes(Exporters exporters, List<NodeHistory> nodes, Hosts hosts) {
        NodeNames<Integer> silent = new NodeNames<>(lifecycles.nodesOfExporters());
        Set<String> scraped = new HashSet<>();
        for (int i = 0; i < nodes.size(); i++) {
            Set<String> cards = hosts.cardsOf(hosts.of(i));
            if (hasGpusInWindow(nodes.get(i))
                    && (cards.isEmpty() || ObservedCards.mayHaveSilentCards(nodes.get(i), cards.size()))) {
                silent.add("", nodes.get(i).name(), i);
                scraped.addAll(cards);
            }
        }
        return silent.isEmpty() ? new HostTables(false) : exporters.nearestScrapes(silent::has, scraped);
    }

    /** It changes nothing that is shared, so several nodes may be written at once. */
    private Written write(NodeHistory node, NodeAllocator.Exporter exporter) {
        FindingCollector findings = new FindingCollector(settings.window());
        Optional<DatedFinding> note = Optional.empty();
        NodeAllocator allocator;
        try {
            allocator = new NodeAllocator(node, exporter, settings, findings);
        } catch (BadInputException e) {
            if (lifecycles.kind() != Lifecycles.Kind.LIVE_OBJECTS) {
                throw e;
            }
            note = Optional.of(DatedFinding.of(
                    settings.window(),
                    Finding.Code.NOT_BOOKED,
                    "The node " + Texts.excerpt(node.name())
                            + " is billed only as its exporter shows it, if it has one.",
                    String.valueOf(e.getMessage())));
            allocator = new NodeAllocator(
                    NodeHistory.unlisted(node.cluster(), node.name(), List.of()), exporter, settings, findings);
        }
        HoldingTable rows = new HoldingTable();
        allocator.write(rows);
        return new Written(rows, findings, note);
    }

    /** Later samples can still change these days. If they were saved as final, metering them again would conflict. */
    private void noteUnseenMargin() {
        Span open = new Span(settings.now() - MARGIN, Long.MAX_VALUE).within(settings.window());
        if (!open.isEmpty()) {
            notes.add(DatedFinding.of(
                    open,
                    Finding.Code.PROVISIONAL,
                    "The exporter may yet show which cards the pods at the window's end were on, so the figures may change.",
                    "Meter again " + Texts.duration(Duration.ofMillis(MARGIN)) + " after the window's end."));
        }
    }

    private void noteUnmatched(List<String> hosts, List<NodeHistory> nodes) {
        if (!hosts.isEmpty()) {
            notes.add(DatedFinding.of(
                    settings.window(),
                    Finding.Code.NODES_UNMATCHED,
                    "Exporters report hosts that Kubernetes does not list (" + Texts.some(hosts)
                            + "), and Kubernetes lists GPU"
                            + " nodes with no exporter ("
                            + Texts.some(nodes.stream().map(NodeHistory::name).toList())
                            + "). If these are the same machines, their capacity counts twice.",
                    "Set NODE_NAME in the exporter's pods, so that its " + DcgmDialect.HOST_LABELS.get(0)
                            + " is the node's name. For another exporter, have the scrape add a node label."));
        }
    }

    /** Complete only after {@link #join} has run. */
    public List<DatedFinding> notes() {
        return Stream.concat(lifecycles.notes().stream(), notes.stream()).toList();
    }
}
