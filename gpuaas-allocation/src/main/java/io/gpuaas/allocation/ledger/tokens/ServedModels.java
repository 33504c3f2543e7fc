package io.gpuaas.allocation.ledger.tokens;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.ledger.table.RowCopier;
import io.gpuaas.allocation.ledger.table.TokenKey;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.VllmMetric;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the models that a holder served at each time. An engine's series name its own pod, and other pods take the
 * model of their group.
 */
public final class ServedModels {
    /** The label that names a holder's model when no engine does, as in a usage file. */
    public static final String MODEL_LABEL = "served_model";

    /** The labels shared by the pods of one replica or one service, the most specific first. */
    private static final List<String> GROUP_LABELS = List.of(
            "leaderworkerset.sigs.k8s.io/group-key",
            "ray.io/cluster",
            "leaderworkerset.sigs.k8s.io/name",
            "serving.kserve.io/inferenceservice",
            "llm-d.ai/model");

    private static final Pattern WORKER = Pattern.compile("(.+-\\d+)-\\d+");
    private static final Pattern OF_DEPLOYMENT =
            Pattern.compile("(.+-[bcdfghjklmnpqrstvwxz2456789]{6,10})-[bcdfghjklmnpqrstvwxz2456789]{5}");

    /** The longest gap between the rows of a running engine, which has at least one row per quarter hour. */
    private static final long MAX_ROW_GAP_MILLIS = 2 * ActivityCells.CELL_MILLIS;

    private record Pod(String cluster, String name) {}

    private record Serving(String model, Span span) {}

    private final HoldingTable table;
    private final Span window;
    private final Map<String, Map<String, List<Serving>>> engines = new HashMap<>();
    private final Map<List<String>, Set<Pod>> groups = new HashMap<>();
    private final Set<Pod> found = new HashSet<>();
    private final Map<String, String> roles = new HashMap<>();
    private final ModelNames names;

    /** The models of labelled holders that have no engine of their own, such as a usage file's rows. */
    private final Set<String> labelledOnly = new HashSet<>();

    /** The alias maps a model's name to the name that is billed. */
    public ServedModels(HoldingTable table, Span window, UnaryOperator<String> alias) {
        this.table = table;
        this.window = window;
        Map<TokenKey, List<Span>> scraped = new HashMap<>();
        table.tokens().stream()
                .filter(rows -> rows.mayHave(TokenKey.Source.ENGINE))
                .forEach(rows -> rows.forEach(window, (key, span, counts) -> {
                    if (key.source() == TokenKey.Source.ENGINE) {
                        scraped.computeIfAbsent(key, it -> new ArrayList<>()).add(span);
                    }
                }));
        Set<Pod> inWindow = scraped.keySet().stream()
                .filter(key -> !key.role().equals(TokenKey.NEARBY))
                .map(key -> new Pod(key.cluster(), key.party()))
                .collect(Collectors.toSet());
        scraped.keySet()
                .removeIf(key ->
                        key.role().equals(TokenKey.NEARBY) && inWindow.contains(new Pod(key.cluster(), key.party())));
        scraped.forEach((key, spans) -> Span.joined(spans, MAX_ROW_GAP_MILLIS)
                .forEach(span -> engines.computeIfAbsent(key.party(), it -> new HashMap<>())
                        .computeIfAbsent(key.cluster(), it -> new ArrayList<>())
                        .add(new Serving(key.model(), span))));
        Set<String> labels = new HashSet<>();
        Set<String> labelsWithoutEngine = new HashSet<>();
        Set<List<String>> labelledEngines = new HashSet<>();
        Set<List<Object>> seen = new HashSet<>();
        for (int row = 0; row < table.rows(); row++) {
            String cluster = table.cardShareOf(row).cluster();
            if (table.owner(row) != HoldingTable.NOBODY
                    && table.span(row).overlaps(window)
                    && seen.add(List.of(cluster, table.owner(row)))) {
                Labels owner = Objects.requireNonNull(table.labels(row));
                Optional<Pod> engine = engineAt(cluster, DcgmDialect.workloadName(owner));
                engine.ifPresent(pod -> addHolder(pod, cluster, owner));
                label(owner, MODEL_LABEL).ifPresent(model -> {
                    labels.add(model);
                    engine.ifPresentOrElse(
                            pod -> servingsOf(pod).forEach(it -> labelledEngines.add(List.of(model, it.model()))),
                            () -> labelsWithoutEngine.add(model));
                });
            }
        }
        this.names = ModelNames.of(
                labels,
                scraped.keySet().stream().map(TokenKey::model).collect(Collectors.toSet()),
                labelledEngines,
                alias);
        labelsWithoutEngine.forEach(model -> labelledOnly.add(names.of(model)));
    }

    private void addHolder(Pod pod, String cluster, Labels owner) {
        found.add(pod);
        label(owner, VllmMetric.ROLE_LABEL).ifPresent(role -> roles.put(pod.name(), role));
        groupsOf(cluster, owner)
                .forEach(group ->
                        groups.computeIfAbsent(group, it -> new HashSet<>()).add(pod));
    }

    /** The model names that holders and engines use. */
    public ModelNames names() {
        return names;
    }

    private Optional<Pod> engineAt(String cluster, String name) {
        Set<String> clusters = engines.getOrDefault(name, Map.of()).keySet();
        return (clusters.contains(cluster)
                        ? Stream.of(cluster)
                        : clusters.stream()
                                .filter(it -> MeteredPeriod.mayBeOneCluster(it, cluster))
                                .sorted())
                .findFirst()
                .map(it -> new Pod(it, name));
    }

    private static Optional<String> label(Labels owner, String name) {
        return IntStream.range(0, owner.size())
                .filter(i -> LabelNames.areAlike(owner.name(i), name))
                .mapToObj(owner::value)
                .findFirst();
    }

    private static List<List<String>> groupsOf(String cluster, Labels owner) {
        String namespace = owner.getOrEmpty("namespace");
        List<List<String>> own = new ArrayList<>();
        GROUP_LABELS.forEach(
                name -> label(owner, name).ifPresent(value -> own.add(List.of(cluster, namespace, name, value))));
        Optional.of(OF_DEPLOYMENT.matcher(owner.getOrEmpty("pod")))
                .filter(Matcher::matches)
                .ifPresent(it -> own.add(List.of(cluster, namespace, "", it.group(1))));
        return own;
    }

    /** What a holder served: by its own engine, else its LeaderWorkerSet leader, else its group's only model. */
    private List<Serving> servingsOf(String cluster, Labels owner) {
        if (engines.isEmpty()) {
            return List.of();
        }
        String name = DcgmDialect.workloadName(owner);
        Optional<Pod> engine = engineAt(cluster, name)
                .or(() -> Optional.of(WORKER.matcher(name))
                        .filter(Matcher::matches)
                        .flatMap(it -> engineAt(cluster, it.group(1))));
        if (engine.isPresent()) {
            return servingsOf(engine.get());
        }
        for (List<String> group : groupsOf(cluster, owner)) {
            Set<Pod> pods = groups.getOrDefault(group, Set.of());
            List<String> models = modelsOf(pods.stream().flatMap(pod -> servingsOf(pod).stream()));
            if (models.stream().map(names::of).distinct().count() == 1) {
                return List.of(new Serving(models.get(0), window));
            }
        }
        return List.of();
    }

    private List<Serving> servingsOf(Pod pod) {
        return engines.getOrDefault(pod.name(), Map.of()).getOrDefault(pod.cluster(), List.of());
    }

    /** Returns the table with {@link #MODEL_LABEL} as each holder's only label, or none if it serves no model. */
    public HoldingTable byModel() {
        return byModel(false);
    }

    /** The same, and each holder may keep its other labels. */
    public HoldingTable byModel(boolean keepsLabels) {
        HoldingTable labelled = new HoldingTable();
        RowCopier copier = new RowCopier(table, labelled);
        Map<List<Object>, List<Serving>> known = new HashMap<>();
        for (int row = 0; row < table.rows(); row++) {
            Labels owner = table.labels(row);
            String cluster = table.cardShareOf(row).cluster();
            if (owner == null) {
                copier.copy(row);
            } else {
                add(
                        labelled,
                        row,
                        keepsLabels ? owner : Labels.of(),
                        known.computeIfAbsent(
                                List.of(cluster, table.owner(row)),
                                key -> label(owner, MODEL_LABEL)
                                        .map(model -> List.of(new Serving(model, window)))
                                        .orElseGet(() -> servingsOf(cluster, owner))
                                        .stream()
                                        .map(it -> new Serving(names.of(it.model()), it.span()))
                                        .toList()));
            }
        }
        return labelled;
    }

    private void add(HoldingTable labelled, int row, Labels others, List<Serving> servings) {
        Span whole = table.span(row);
        CardShare cardShare = table.cardShareOf(row);
        for (Span piece : whole.cutAt(servings.stream().map(Serving::span))) {
            List<String> models = modelsAt(servings, piece.start(), whole);
            List<Share> shares = cardShare.share().split(models.size());
            List<Share> deviceShares = cardShare.deviceShare().split(models.size());
            for (int i = 0; i < models.size(); i++) {
                CardShare own = cardShare.unmeasured(
                        cardShare.state(), cardShare.profile(), shares.get(i), deviceShares.get(i));
                labelled.add(own, others.with(MODEL_LABEL, models.get(i)), piece.start(), piece.end());
            }
        }
    }

    /**
     * The models that share the pod equally at this time. If none is active, the pod is loading the next one, or else
     * has just served the last.
     */
    private static List<String> modelsAt(List<Serving> servings, long time, Span holding) {
        List<String> current = modelsOf(servings.stream().filter(it -> it.span().contains(time)));
        Comparator<Serving> nearest = Comparator.comparing(
                        (Serving it) -> !it.span().overlaps(holding))
                .thenComparing(it -> it.span().start() < time)
                .thenComparingLong(it -> it.span().start() < time
                        ? time - it.span().end()
                        : it.span().start() - time);
        List<String> next = modelsOf(servings.stream().min(nearest).stream()
                .flatMap(best -> servings.stream().filter(it -> nearest.compare(it, best) == 0)));
        return !current.isEmpty() ? current : next.isEmpty() ? List.of("") : next;
    }

    private static List<String> modelsOf(Stream<Serving> servings) {
        return servings.map(Serving::model).distinct().sorted().toList();
    }

    /** The model that a holder served, or the first by name if it served several. */
    public Optional<String> modelOf(String cluster, Labels owner) {
        return label(owner, MODEL_LABEL)
                .or(() ->
                        servingsOf(cluster, owner).stream().map(Serving::model).min(Comparator.naturalOrder()));
    }

    /** The Deployment that a pod's name suggests. */
    public static Optional<String> deploymentOf(String pod) {
        return Optional.of(OF_DEPLOYMENT.matcher(pod))
                .filter(Matcher::matches)
                .map(it -> it.group(1).substring(0, it.group(1).lastIndexOf('-')));
    }

    /** Whether an engine's pod holds a card in the table, or may be a holder that is known only by its model label. */
    boolean holdsCards(TokenKey engine) {
        return found.contains(new Pod(engine.cluster(), engine.party()))
                || labelledOnly.contains(names.of(engine.model()));
    }

    /** Whether the engine is labelled as a prefill pod. */
    public boolean isPrefill(TokenKey engine) {
        return roleOf(engine).equals(VllmMetric.PREFILL_ROLE);
    }

    String roleOf(TokenKey engine) {
        return engine.role().isEmpty() ? roles.getOrDefault(engine.party(), "") : engine.role();
    }
}
