package io.gpuaas.allocation.meter.logs;

import io.gpuaas.metrics.dialect.UsageFormat;
import io.gpuaas.metrics.dialect.UsageFormat.Field;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Numbers the keys that {@link UsageFormat} and the caller name, and says which of a record's keys holds each field. */
final class LogFields {
    static final int ABSENT = -1;

    private static final int MAX_LAYOUTS = 1000;

    /** Which key holds each field, for all records with the same set of keys. */
    static final class Layout {
        private final int[] keys = new int[Field.values().length];
        boolean inputExcludesCache;
        boolean timesAreInUtc;
        boolean textIsJson;
        boolean hasCounts;

        /** The number of the field's key, or {@link #ABSENT}. */
        @SuppressWarnings("EnumOrdinal") // an EnumMap would be slower, and this runs for each field of each record
        int keyOf(Field field) {
            return keys[field.ordinal()];
        }

        boolean has(Field field) {
            return keyOf(field) != ABSENT;
        }
    }

    private final Map<Field, String> given = new EnumMap<>(Field.class);
    private final Map<String, String> unseen = new TreeMap<>();
    private final List<String> names;
    private final Map<BitSet, Layout> layouts = new HashMap<>();
    private BitSet lastKeys = new BitSet();
    private Layout lastLayout;

    LogFields(Map<String, String> named) {
        named.forEach((field, name) -> {
            given.put(Field.valueOf(field), normalize(name));
            unseen.put(normalize(name), name);
        });
        Set<String> all = new LinkedHashSet<>();
        Stream.of(Field.values()).forEach(field -> all.addAll(namesOf(field)));
        UsageFormat.ALL.forEach(format -> format.marks().forEach(all::addAll));
        this.names = List.copyOf(all);
        this.lastLayout = newLayout(lastKeys);
    }

    /** Lower case, with underscores for spaces, as a sheet normalises its columns. */
    static String normalize(String name) {
        return name.strip().toLowerCase(Locale.ROOT).replaceAll("\\h+", "_");
    }

    int size() {
        return names.size();
    }

    String name(int key) {
        return names.get(key);
    }

    /** Notes that a log has this key, and returns its number or {@link #ABSENT}. */
    int register(String path) {
        unseen.remove(path);
        return names.indexOf(path);
    }

    boolean hasAnyUnder(String path) {
        return names.stream().anyMatch(name -> name.startsWith(path + "."));
    }

    /** The field's keys in all formats, best first. */
    List<String> namesOf(Field field) {
        return namesOf(field, UsageFormat.ALL);
    }

    private List<String> namesOf(Field field, List<UsageFormat> formats) {
        return given.containsKey(field)
                ? List.of(given.get(field))
                : formats.stream()
                        .flatMap(format -> format.keysOf(field).stream())
                        .filter(name -> !given.containsValue(name))
                        .distinct()
                        .toList();
    }

    /** The keys of all fields that match. */
    Set<String> namesWhere(Predicate<Field> which) {
        return Stream.of(Field.values())
                .filter(which)
                .flatMap(field -> namesOf(field).stream())
                .collect(Collectors.toSet());
    }

    Layout layoutOf(BitSet keys) {
        if (!keys.equals(lastKeys)) {
            if (layouts.size() == MAX_LAYOUTS) {
                layouts.clear();
            }
            lastKeys = (BitSet) keys.clone();
            lastLayout = layouts.computeIfAbsent(lastKeys, this::newLayout);
        }
        return lastLayout;
    }

    @SuppressWarnings("EnumOrdinal") // as in Layout
    private Layout newLayout(BitSet keys) {
        Set<String> present = keys.stream().mapToObj(names::get).collect(Collectors.toSet());
        List<UsageFormat> formats = UsageFormat.ALL.stream()
                .filter(it -> it.fits(present::contains))
                .toList();
        Layout layout = new Layout();
        for (Field field : Field.values()) {
            Optional<String> name =
                    namesOf(field, formats).stream().filter(present::contains).findFirst();
            layout.keys[field.ordinal()] = name.map(names::indexOf).orElse(ABSENT);
            Set<UsageFormat.Trait> traits = name.flatMap(it -> formats.stream()
                            .filter(format -> format.keysOf(field).contains(it))
                            .findFirst())
                    .map(UsageFormat::traits)
                    .orElse(Set.of());
            layout.hasCounts |= field.isCount() && name.isPresent();
            layout.inputExcludesCache |=
                    field == Field.INPUT && traits.contains(UsageFormat.Trait.INPUT_EXCLUDES_CACHE);
            layout.textIsJson |= field == Field.JSON_TEXT && traits.contains(UsageFormat.Trait.TEXT_IS_JSON);
            layout.timesAreInUtc |= field == Field.TIME && traits.contains(UsageFormat.Trait.TIMES_IN_UTC);
        }
        return layout;
    }

    /** A mistyped name would leave every request without its tenant or its tokens. */
    void requireGivenOnesSeen() {
        if (!unseen.isEmpty()) {
            throw new BadInputException("No record of the logs has the field " + Texts.some(unseen.values())
                    + ". Check the names that were given (AccessLog.withField).");
        }
    }
}
