package io.gpuaas.allocation.ledger.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.model.label.Labels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Interns the owners' labels. An owner is stored as the id of its shape (its list of label names, of which there are
 * few), followed by the id of each value. Each string is stored once.
 */
public final class OwnerTable {
    private final Map<List<String>, Integer> shapeIds = new HashMap<>();
    private final List<String[]> shapes = new ArrayList<>();
    private final Set<String> names = new HashSet<>();
    private final BytePool values = new BytePool();
    private final BytePool owners = new BytePool();

    /**
     * For each value, the first owner that had it. Nearly every owner introduces a value, its pod's name, and is found
     * again through that value. Only the other owners need a hash index.
     */
    private final LongColumn firstOwners = new LongColumn();

    /** The labels of the last owner added. The next owner usually has the same names and some of the same values. */
    private Labels latest = Labels.of();

    private byte[] packed = new byte[Integer.BYTES];

    OwnerTable() {
        shapeOf(new String[0]);
    }

    int intern(Labels labels) {
        int size = labels.size();
        boolean isAlike = size == latest.size();
        for (int i = 0; i < size && isAlike; i++) {
            isAlike = labels.name(i).equals(latest.name(i));
        }
        if (!isAlike) {
            String[] shape = new String[size];
            Arrays.setAll(shape, labels::name);
            packed = new byte[Integer.BYTES * (size + 1)];
            BytePool.putInt(packed, 0, shapeOf(shape));
        }
        for (int i = 0; i < size; i++) {
            if (!isAlike || !labels.value(i).equals(latest.value(i))) {
                byte[] text = labels.value(i).getBytes(UTF_8);
                BytePool.putInt(packed, Integer.BYTES * (i + 1), values.intern(text, 0, text.length));
            }
        }
        latest = labels;
        return intern(packed);
    }

    /** Interns an owner from a file without creating strings. Each name in the shape has a non-empty UTF-8 value. */
    public int intern(int shape, byte[][] texts) {
        byte[] owner = new byte[Integer.BYTES * (texts.length + 1)];
        BytePool.putInt(owner, 0, shape);
        for (int i = 0; i < texts.length; i++) {
            BytePool.putInt(owner, Integer.BYTES * (i + 1), values.intern(texts[i], 0, texts[i].length));
        }
        return intern(owner);
    }

    private int intern(byte[] owner) {
        if (firstOwners.size() < values.size()) {
            int id = owners.append(owner, 0, owner.length);
            while (firstOwners.size() < values.size()) {
                firstOwners.add(id);
            }
            return id;
        }
        int newest = -1;
        for (int at = Integer.BYTES; at < owner.length; at += Integer.BYTES) {
            newest = Math.max(newest, BytePool.intAt(owner, at));
        }
        return newest >= 0 && owners.has((int) firstOwners.get(newest), owner, 0, owner.length)
                ? (int) firstOwners.get(newest)
                : owners.intern(owner, 0, owner.length);
    }

    /** Returns the id of a sorted list of label names. */
    public int shapeOf(String[] shape) {
        return shapeIds.computeIfAbsent(List.of(shape), it -> {
            shapes.add(shape);
            names.addAll(it);
            return shapes.size() - 1;
        });
    }

    /** Maps another table's owner ids to this one's. It looks up each value once, and creates no strings. */
    IntUnaryOperator importing(OwnerTable other) {
        int[] shapesPlusOne = new int[other.shapes.size()];
        int[] valuesPlusOne = new int[other.values.size()];
        return owner -> {
            byte[] own = other.owners.copyOf(owner);
            int shape = BytePool.intAt(own, 0);
            if (shapesPlusOne[shape] == 0) {
                shapesPlusOne[shape] = shapeOf(other.shapes.get(shape)) + 1;
            }
            BytePool.putInt(own, 0, shapesPlusOne[shape] - 1);
            for (int at = Integer.BYTES; at < own.length; at += Integer.BYTES) {
                int value = BytePool.intAt(own, at);
                if (valuesPlusOne[value] == 0) {
                    valuesPlusOne[value] = values.intern(other.values, value) + 1;
                }
                BytePool.putInt(own, at, valuesPlusOne[value] - 1);
            }
            return intern(own);
        };
    }

    void addNamesOf(OwnerTable other) {
        names.addAll(other.names);
    }

    long bytes() {
        return values.bytes() + owners.bytes() + firstOwners.bytes();
    }

    /** One more than the highest {@link #valueId}. */
    public int valueCount() {
        return values.size();
    }

    public int size() {
        return owners.size();
    }

    /** The names of the labels that any owner has. */
    public Set<String> labelNames() {
        return Set.copyOf(names);
    }

    public Labels labels(int owner) {
        byte[] ids = owners.copyOf(owner);
        String[] shape = shapes.get(BytePool.intAt(ids, 0));
        String[] namesAndValues = new String[2 * shape.length];
        for (int i = 0; i < shape.length; i++) {
            namesAndValues[2 * i] = shape[i];
            namesAndValues[2 * i + 1] = values.text(BytePool.intAt(ids, Integer.BYTES * (i + 1)));
        }
        return Labels.of(namesAndValues);
    }

    /** The id of an owner's value for a label, or -1 if it has none. Equal values have equal ids. */
    public int valueId(int owner, String name) {
        String[] shape = shapes.get(owners.intAt(owner, 0));
        for (int i = 0; i < shape.length; i++) {
            if (shape[i].equals(name)) {
                return owners.intAt(owner, Integer.BYTES * (i + 1));
            }
        }
        return -1;
    }

    public @Nullable String label(int owner, String name) {
        int value = valueId(owner, name);
        return value < 0 ? null : values.text(value);
    }
}
