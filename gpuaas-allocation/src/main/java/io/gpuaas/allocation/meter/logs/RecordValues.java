package io.gpuaas.allocation.meter.logs;

import io.gpuaas.metrics.dialect.UsageFormat;
import java.util.Arrays;
import java.util.BitSet;

/** One record's raw values, indexed by key number. The object is reused for later records. */
final class RecordValues {
    enum Type {
        INTEGER,
        TEXT,
        BOOLEAN,
        /** An object, an array, or a string of broken JSON. */
        UNREADABLE,
        /** The record has the key twice, with different numbers. */
        CONFLICTING
    }

    private static final char[][] UNSET =
            UsageFormat.UNSET.stream().map(String::toCharArray).toArray(char[][]::new);

    final BitSet keys = new BitSet();

    private final Type[] types;
    private final long[] integers;
    private final char[][] texts;
    private final int[] lengths;

    RecordValues(int size) {
        types = new Type[size];
        integers = new long[size];
        texts = new char[size][0];
        lengths = new int[size];
    }

    void clear() {
        keys.clear();
    }

    void setInteger(int key, long value) {
        if (add(key, Type.INTEGER)) {
            integers[key] = value;
        } else if (types[key] == Type.INTEGER && integers[key] != value) {
            types[key] = Type.CONFLICTING;
        }
    }

    void setText(int key, Type type, char[] text, int from, int length) {
        if (!isUnset(text, from, length) && add(key, type)) {
            if (length > texts[key].length) {
                texts[key] = new char[length];
            }
            System.arraycopy(text, from, texts[key], 0, length);
            lengths[key] = length;
        }
    }

    void setUnreadable(int key) {
        if (add(key, Type.UNREADABLE)) {
            lengths[key] = 0;
        }
    }

    private boolean add(int key, Type type) {
        if (keys.get(key)) {
            return false;
        }
        keys.set(key);
        // The type is nearly always unchanged, and storing a reference costs a GC write barrier.
        if (types[key] != type) {
            types[key] = type;
        }
        return true;
    }

    private static boolean isUnset(char[] text, int from, int length) {
        if (length == 0 || text[from] <= ' ') {
            return new String(text, from, length).isBlank();
        }
        for (char[] word : UNSET) {
            if (word.length == length && Arrays.equals(word, 0, length, text, from, from + length)) {
                return true;
            }
        }
        return false;
    }

    Type type(int key) {
        return types[key];
    }

    long integer(int key) {
        return integers[key];
    }

    /** Only the first {@link #length} characters are valid. */
    char[] chars(int key) {
        formatNumber(key);
        return texts[key];
    }

    int length(int key) {
        formatNumber(key);
        return lengths[key];
    }

    String text(int key) {
        return new String(chars(key), 0, length(key));
    }

    private void formatNumber(int key) {
        if (types[key] == Type.INTEGER || types[key] == Type.CONFLICTING) {
            texts[key] = Long.toString(integers[key]).toCharArray();
            lengths[key] = texts[key].length;
        }
    }
}
