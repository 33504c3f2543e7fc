package io.gpuaas.model.label;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.json.PlainJson;
import io.gpuaas.model.value.Internal;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Names with values, sorted by name. As in Prometheus, a label with an empty value is no label. */
public final class Labels implements JsonResult {
    /** Shared by the labels that {@link #withValues} makes from these. */
    private final String[] names;

    private final String[] values;

    /** Cached without a lock, as String does: every thread computes the same value. */
    private int hash;

    private Labels(String[] names, String[] values) {
        this.names = names;
        this.values = values;
    }

    /** Takes name, value, name, value and so on. Of two values for one name, the later counts. */
    public static Labels of(String... namesAndValues) {
        if (namesAndValues.length % 2 != 0) {
            throw new BadInputException("Labels come in pairs: " + Arrays.toString(namesAndValues));
        }
        String[] names = new String[namesAndValues.length / 2];
        String[] values = new String[names.length];
        boolean isInOrder = true;
        for (int i = 0; i < names.length; i++) {
            names[i] = namesAndValues[2 * i];
            values[i] = namesAndValues[2 * i + 1];
            isInOrder &= !values[i].isEmpty() && (i == 0 || names[i - 1].compareTo(names[i]) < 0);
        }
        return isInOrder ? new Labels(names, values) : of(toMap(names, values));
    }

    /** Copies the map, without its empty values. */
    public static Labels of(Map<String, String> labels) {
        String[] names = new String[labels.size()];
        String[] values = new String[names.length];
        int size = 0;
        boolean isSorted = labels instanceof SortedMap<String, String> sorted && sorted.comparator() == null;
        for (Map.Entry<String, String> label : (isSorted ? labels : new TreeMap<>(labels)).entrySet()) {
            if (!label.getValue().isEmpty()) {
                names[size] = label.getKey();
                values[size++] = label.getValue();
            }
        }
        return size == names.length
                ? new Labels(names, values)
                : new Labels(Arrays.copyOf(names, size), Arrays.copyOf(values, size));
    }

    /** Returns the label's value, or null if there is no such label. */
    public @Nullable String get(String name) {
        int length = name.length();
        for (int i = 0; i < names.length; i++) {
            if (names[i].length() == length && names[i].equals(name)) {
                return values[i];
            }
        }
        return null;
    }

    /** Returns the label's value, or "" if there is no such label, as in PromQL. */
    public String getOrEmpty(String name) {
        return Objects.requireNonNullElse(get(name), "");
    }

    /** Returns these labels with one set, or removed if the value is empty. */
    public Labels with(String name, String value) {
        int found = Arrays.binarySearch(names, name);
        int at = found < 0 ? -found - 1 : found;
        int rest = found < 0 ? at : at + 1;
        int added = value.isEmpty() ? 0 : 1;
        return new Labels(splice(names, at, rest, name, added), splice(values, at, rest, value, added));
    }

    /** Replaces the elements from {@code at} up to {@code rest} with one element, or with none. */
    private static String[] splice(String[] all, int at, int rest, String element, int added) {
        String[] changed = Arrays.copyOf(all, at + added + all.length - rest);
        Arrays.fill(changed, at, at + added, element);
        System.arraycopy(all, rest, changed, at + added, all.length - rest);
        return changed;
    }

    /** Returns these names with the first {@link #size} of other values. It is quicker and smaller than {@link #of}. */
    @Internal
    public Labels withValues(String[] others) {
        String[] copy = new String[names.length];
        boolean hasEmpty = false;
        for (int i = 0; i < copy.length; i++) {
            copy[i] = others[i];
            hasEmpty |= copy[i].isEmpty();
        }
        return hasEmpty ? of(toMap(names, copy)) : new Labels(names, copy);
    }

    /** Whether the other labels have the same names, whatever their values. */
    @Internal
    public boolean hasNamesOf(Labels other) {
        return Arrays.equals(names, other.names);
    }

    /** How many labels there are. */
    public int size() {
        return names.length;
    }

    /** The name at an index from 0, in the order of the names. */
    public String name(int index) {
        return names[index];
    }

    /** The value that goes with {@link #name} at the same index. It is never empty. */
    public String value(int index) {
        return values[index];
    }

    /** Returns a copy that cannot be changed. */
    public SortedMap<String, String> asMap() {
        return Collections.unmodifiableSortedMap(toMap(names, values));
    }

    private static SortedMap<String, String> toMap(String[] names, String[] values) {
        SortedMap<String, String> map = new TreeMap<>();
        for (int i = 0; i < names.length; i++) {
            map.put(names[i], values[i]);
        }
        return map;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Labels that && hasNamesOf(that) && Arrays.equals(values, that.values);
    }

    @Override
    public int hashCode() {
        if (hash == 0) {
            int sum = 1;
            for (int i = 0; i < names.length; i++) {
                sum = 31 * (31 * sum + names[i].hashCode()) + values[i].hashCode();
            }
            hash = sum;
        }
        return hash;
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", "{", "}");
        for (int i = 0; i < names.length; i++) {
            text.add(names[i] + "=" + values[i]);
        }
        return text.toString();
    }

    /** Returns an object with a field for each label. */
    @Override
    public String toJson() {
        return PlainJson.print(asMap());
    }
}
