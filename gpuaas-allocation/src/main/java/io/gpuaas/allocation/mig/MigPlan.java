package io.gpuaas.allocation.mig;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Csv;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.io.TextTable;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The layouts of some cards of one model, as planned or as they are. Immutable.
 *
 * <pre>{@code
 * MigPlan plan = MigPlan.pack("NVIDIA H100 80GB HBM3", Map.of("1g.10gb", 10, "3g.40gb", 3));
 * }</pre>
 */
public final class MigPlan implements JsonResult {
    private static final int MAX_INSTANCES = 100_000;

    private final PlacementRules rules;
    private final List<MigLayout> cards;
    private final List<Finding> findings = new ArrayList<>();

    private MigPlan(PlacementRules rules, List<MigLayout> cards) {
        this.rules = rules;
        this.cards = List.copyOf(cards);
        if (!rules.geometry().startsVerified()) {
            findings.add(Finding.of(
                    Finding.Code.MIG_GEOMETRY_ASSUMED,
                    "Where instances may start on "
                            + Texts.excerpt(rules.model().name()) + " is assumed from its family.",
                    "Check it against nvidia-smi mig -lgipp."));
        }
    }

    /** Takes cards as they are, to measure them. */
    public static MigPlan of(List<MigLayout> cards) {
        if (cards.stream().map(MigLayout::model).distinct().count() != 1) {
            throw new BadInputException("A plan is of some cards of one model");
        }
        return new MigPlan(cards.get(0).rules(), cards);
    }

    /** Packs up to 100,000 instances, counted by profile, onto the fewest cards. */
    public static MigPlan pack(String model, Map<String, Integer> demand) {
        PlacementRules rules = PlacementRules.of(model);
        long all = demand.values().stream().mapToLong(it -> it).sum();
        if (all < 1 || all > MAX_INSTANCES || demand.values().stream().anyMatch(it -> it < 0)) {
            throw new BadInputException("A demand is for 1 to " + Texts.grouped(BigDecimal.valueOf(MAX_INSTANCES))
                    + " instances, and no count is negative");
        }
        Map<MigProfile, Integer> wanted = new TreeMap<>(rules.largestFirst());
        demand.forEach((name, count) -> wanted.merge(MigProfile.of(name), count, Integer::sum));
        wanted.keySet().forEach(rules::placementOf);
        MigPlan plan = new MigPlan(rules, Packing.onFewestCards(rules, wanted));
        plan.reportIfNotMinimal(wanted);
        return plan;
    }

    /** Packing is not proven optimal with +me profiles, since a card has only one set of media engines. */
    private void reportIfNotMinimal(Map<MigProfile, Integer> wanted) {
        int media = wanted.entrySet().stream()
                .filter(it -> PlacementRules.takesMedia(it.getKey()))
                .mapToInt(Map.Entry::getValue)
                .sum();
        if (media > 1 && media < cards.size()) {
            Map<MigProfile, Integer> plain = new TreeMap<>(rules.largestFirst());
            wanted.forEach((profile, count) -> plain.merge(profile.withoutSuffix(), count, Integer::sum));
            int least = Math.max(media, Packing.onFewestCards(rules, plain).size());
            if (least < cards.size()) {
                findings.add(Finding.of(
                        Finding.Code.NOT_MODELLED,
                        "With +me profiles, the plan may not have the fewest cards. It cannot have under " + least
                                + ".",
                        "The layouts are legal."));
            }
        }
    }

    /**
     * The smallest profile, by compute and then memory, that leaves a fifth of both spare. The margin also covers
     * profile names, which round memory up by as much as an eighth. Empty if even the whole card is too small.
     *
     * @param activity the workload's {@code SM_ACTIVE} on a whole card of this model, from 0 to 1
     */
    public static Optional<MigProfile> smallestProfile(String model, double memoryGib, double activity) {
        return smallestProfile(model, memoryGib, activity, 0.2);
    }

    /** As {@link #smallestProfile(String, double, double)}, with the share of the profile that must stay spare. */
    public static Optional<MigProfile> smallestProfile(String model, double memoryGib, double activity, double spare) {
        PlacementRules rules = PlacementRules.of(model);
        int slices = rules.geometry().computeSlices();
        if (!(memoryGib >= 0 && activity >= 0 && activity <= 1 && spare >= 0 && spare < 1)) {
            throw new BadInputException(
                    "Memory must be zero or more, activity from 0 to 1, and what is spare from 0 to under 1");
        }
        double usable = 1 - spare + 1e-12;
        return rules.profiles().stream()
                .filter(it -> memoryGib <= it.memoryGb() * usable)
                .filter(it -> it.computeSlices() == slices || activity * slices <= it.computeSlices() * usable)
                .findFirst();
    }

    /** The model of all its cards. */
    public CardModel model() {
        return rules.model();
    }

    /** One layout for each card, so equal layouts are repeated. */
    public List<MigLayout> cards() {
        return cards;
    }

    /** How many more of a profile fit, with no instance moved. */
    public int roomFor(MigProfile profile) {
        return cards.stream().mapToInt(it -> it.roomFor(profile)).sum();
    }

    /** The share of the free compute slices that instances of a profile cannot get. Empty if none is free. */
    public OptionalDouble fragmentation(MigProfile profile) {
        int free = cards.stream().mapToInt(MigLayout::freeComputeSlices).sum();
        return free == 0
                ? OptionalDouble.empty()
                : OptionalDouble.of((free - (double) roomFor(profile) * profile.computeSlices()) / free);
    }

    /** Says if the placement rules are assumed, or if fewer cards might do. */
    public List<Finding> findings() {
        return List.copyOf(findings);
    }

    /** Returns each layout with its number of cards, and then each profile's room and fragmentation. */
    public String toTable() {

        TextTable layouts = TextTable.headed(1, "Layout", "Cards", "Free slices", "Stranded");
        layouts().forEach((it, count) -> {
            Object name = it.instances().isEmpty() ? "(empty)" : it;
            layouts.addRow(cells(name, count, it.freeComputeSlices(), it.strandedComputeSlices()));
        });
        TextTable room = TextTable.headed(1, "Profile", "Room for", "Fragmentation");
        for (MigProfile it : rules.profiles()) {
            OptionalDouble lost = fragmentation(it);
            room.addRow(cells(it, roomFor(it), lost.isEmpty() ? "-" : Texts.percent(lost)));
        }
        return Texts.count(cards.size(), "card") + " of " + SafeText.printable(model().name()) + "\n\n" + layouts + "\n"
                + room;
    }

    /** Returns the layouts, each profile's room and fragmentation, and the findings. */
    @Override
    public String toJson() {

        ObjectNode tree = Json.object().put("model", model().name());
        ArrayNode layouts = tree.put("cards", cards.size()).putArray("layouts");
        layouts().forEach((layout, count) -> {
            ObjectNode fields = layouts.addObject().put("cards", count);
            ArrayNode instances = fields.putArray("instances");
            for (MigInstance it : layout.instances()) {
                instances.addObject().put("profile", it.profile().toString()).put("start", it.start());
            }
            fields.put("freeComputeSlices", layout.freeComputeSlices())
                    .put("strandedComputeSlices", layout.strandedComputeSlices());
        });
        ArrayNode room = tree.putArray("profiles");
        rules.profiles()
                .forEach(it -> room.addObject()
                        .put("profile", it.toString())
                        .put("room", roomFor(it))
                        .put("fragmentation", Json.decimal(fragmentation(it))));
        return Json.print(Json.withFindings(tree, findings()));
    }

    /** Returns a row for each instance. */
    public String toCsv() {

        List<List<String>> rows = new ArrayList<>(List.of(List.of("card", "profile", "start")));
        for (int card = 0; card < cards.size(); card++) {
            for (MigInstance it : cards.get(card).instances()) {
                rows.add(cells(card, it.profile(), it.start()));
            }
        }
        return Csv.of(rows);
    }

    private Map<MigLayout, Long> layouts() {
        return cards.stream().collect(Collectors.groupingBy(it -> it, LinkedHashMap::new, Collectors.counting()));
    }

    private static List<String> cells(Object... values) {
        return Stream.of(values).map(Object::toString).toList();
    }

    @Override
    public String toString() {
        return toTable();
    }
}
