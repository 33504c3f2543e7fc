package io.gpuaas.allocation.ledger;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.PodEndings;
import io.gpuaas.metrics.dialect.JobDetails;
import io.gpuaas.metrics.dialect.TargetLabels;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.value.Lists;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Something to group or filter by: a property of the card share, a calendar unit, or an owner's label. */
sealed interface Dimension {
    List<String> BUILT_IN = List.of("card", "cluster", "day", "hour", "model", "month", "node", "profile");

    /** Selects an owner's label that has the name of a built-in dimension, such as a pod's own {@code model}. */
    String LABEL_PREFIX = "label:";

    /** Whether only held time has this dimension, so that filtering by it leaves the capacity unchanged. */
    boolean picksHolders();

    /** A property of the card share. {@code spelling} normalises a user's value to the form of {@code value}. */
    record OfCardShare(
            Function<CardShare, Optional<String>> value, UnaryOperator<String> spelling, boolean picksHolders)
            implements Dimension {}

    record OfTime(ChronoUnit unit, DateTimeFormatter format) implements Dimension {
        @Override
        public boolean picksHolders() {
            return false;
        }
    }

    /** An owner's label, under every spelling that the sources use, in order of preference. {@code endings} stand in for a missing one. */
    record OfOwner(List<String> spellings, Optional<PodEndings> endings) implements Dimension {
        OfOwner(List<String> spellings) {
            this(spellings, Optional.empty());
        }

        /** Equal values have equal ids, from 0 to below {@link #idCount}. A missing value has -1. */
        int valueId(int owner, HoldingTable table) {
            int id = -1;
            for (int i = 0; i < spellings.size() && id < 0; i++) {
                id = table.owners().valueId(owner, spellings.get(i));
            }
            int ending = id >= 0 || endings.isEmpty() ? -1 : endings.get().indexOf(owner, table);
            return ending < 0 ? id : table.owners().valueCount() + ending;
        }

        static int idCount(HoldingTable table) {
            return table.owners().valueCount() + JobDetails.Outcome.values().length;
        }

        @Nullable
        String valueOf(int owner, HoldingTable table) {
            for (String spelling : spellings) {
                String value = table.owners().label(owner, spelling);
                if (value != null) {
                    return value;
                }
            }
            return endings.isEmpty() ? null : endings.get().outcomeOf(owner, table);
        }

        @Override
        public boolean picksHolders() {
            return true;
        }
    }

    static Dimension named(String name, Tables tables) {
        if (name.isBlank()) {
            throw new BadInputException("A dimension needs a name, such as team");
        }
        HoldingTable table = tables.outline.table();
        Set<String> labels = table.owners().labelNames();
        return switch (labels.contains(name) ? name : name.toLowerCase(Locale.ROOT)) {
            case "card" -> new OfCardShare(cardShare -> cardShare.card().id(), UnaryOperator.identity(), false);
            case "node" -> new OfCardShare(cardShare -> cardShare.card().node(), UnaryOperator.identity(), false);
            case "cluster" -> new OfCardShare(cardShare -> cardShare.card().cluster(), UnaryOperator.identity(), false);
            case "model" -> model(table);
            case "profile" ->
                new OfCardShare(
                        cardShare -> Optional.ofNullable(cardShare.profile()).map(MigProfile::toString),
                        typed -> MigProfile.of(typed).toString(),
                        true);
            case "hour" -> time(ChronoUnit.HOURS, "uuuu-MM-dd'T'HH:mmXXX");
            case "day" -> time(ChronoUnit.DAYS, "uuuu-MM-dd");
            case "month" -> time(ChronoUnit.MONTHS, "uuuu-MM");
            case JobDetails.JOB ->
                new OfOwner(Stream.concat(Stream.of(JobDetails.JOB), JobDetails.JOB_LABELS.stream())
                        .flatMap(it -> spelled(it, labels).spellings().stream())
                        .toList());
            case JobDetails.OUTCOME ->
                new OfOwner(spelled(name, labels).spellings(), Optional.of(new PodEndings(table)));
            default -> label(name.startsWith(LABEL_PREFIX) ? name.substring(LABEL_PREFIX.length()) : name, tables);
        };
    }

    private static Dimension time(ChronoUnit unit, String pattern) {
        return new OfTime(unit, DateTimeFormatter.ofPattern(pattern, Locale.ROOT));
    }

    /** Falls back to the scrape target's label of that name, unless the label names a payer or the exporter itself. */
    private static Dimension label(String name, Tables tables) {
        Set<String> labels = tables.outline.table().owners().labelNames();
        OfOwner own = spelled(name, labels);
        OfOwner target = spelled(TargetLabels.PREFIX + name, labels);
        if (target.spellings().isEmpty() || TargetLabels.namesAPayer(name) || TargetLabels.namesTheExporter(name)) {
            return own;
        }
        // Ledgers before format 3 store a target's label without the prefix. Shared values reveal that.
        boolean areOne = own.spellings().isEmpty()
                || (tables.all().noneMatch(table -> hasOwnerWithBoth(own, target, table))
                        && tables.valuesOf(own)
                                .anyMatch(tables.valuesOf(target).collect(Collectors.toSet())::contains));
        return areOne ? new OfOwner(Lists.concat(own.spellings(), target.spellings())) : own;
    }

    private static boolean hasOwnerWithBoth(OfOwner one, OfOwner other, HoldingTable table) {
        return IntStream.range(0, table.owners().size())
                .anyMatch(owner -> one.valueOf(owner, table) != null && other.valueOf(owner, table) != null);
    }

    private static OfOwner spelled(String name, Set<String> labels) {
        return new OfOwner(labels.stream()
                .filter(label -> LabelNames.areAlike(label, name))
                .sorted(Comparator.comparing((String label) -> !label.equals(name))
                        .thenComparing(Comparator.naturalOrder()))
                .toList());
    }

    /** A model may have several spellings. All are shown as the one that sorts first. */
    private static Dimension model(HoldingTable table) {
        Map<CardModel, String> names = new HashMap<>();
        BinaryOperator<String> first = BinaryOperator.minBy(Comparator.naturalOrder());
        for (CardShare cardShare : table.cardShares()) {
            cardShare.card().model().ifPresent(model -> names.merge(model, model.name(), first));
        }
        return new OfCardShare(
                cardShare -> cardShare.card().model().map(model -> Objects.requireNonNull(names.get(model))),
                typed -> names.getOrDefault(CardModel.of(typed), typed),
                false);
    }

    /** Keeps the time whose value for a dimension is one of these. Null matches a missing value. */
    record Condition(String name, Dimension dimension, Set<@Nullable String> values) {}
}
