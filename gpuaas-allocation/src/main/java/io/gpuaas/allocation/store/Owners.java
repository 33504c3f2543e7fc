package io.gpuaas.allocation.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.model.label.Labels;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The owners' labels, numbered. An owner is a packed list of (name id, value id), and each text is kept once. */
public final class Owners {
    private final Map<String, Integer> nameIds = new HashMap<>();
    private final List<String> names = new ArrayList<>();
    private final BytePool values = new BytePool();
    private final BytePool owners = new BytePool();

    Owners() {}

    int intern(Labels labels) {
        byte[] packed = new byte[2 * Integer.BYTES * labels.size()];
        ByteBuffer ids = ByteBuffer.wrap(packed);
        for (int i = 0; i < labels.size(); i++) {
            Integer name = nameIds.get(labels.name(i));
            if (name == null) {
                name = names.size();
                names.add(labels.name(i));
                nameIds.put(labels.name(i), name);
            }
            ids.putInt(name).putInt(values.intern(labels.value(i).getBytes(UTF_8)));
        }
        return owners.intern(packed);
    }

    public int size() {
        return owners.size();
    }

    /** The names of the labels that any owner has. */
    public Set<String> labelNames() {
        return Set.copyOf(names);
    }

    public Labels labels(int owner) {
        ByteBuffer ids = ByteBuffer.wrap(owners.get(owner));
        String[] namesAndValues = new String[ids.remaining() / Integer.BYTES];
        for (int i = 0; i < namesAndValues.length; i += 2) {
            namesAndValues[i] = names.get(ids.getInt());
            namesAndValues[i + 1] = new String(values.get(ids.getInt()), UTF_8);
        }
        return Labels.of(namesAndValues);
    }

    public @Nullable String label(int owner, String name) {
        int wanted = nameIds.getOrDefault(name, -1);
        ByteBuffer ids = ByteBuffer.wrap(owners.get(owner));
        while (ids.hasRemaining()) {
            int nameId = ids.getInt();
            int valueId = ids.getInt();
            if (nameId == wanted) {
                return new String(values.get(valueId), UTF_8);
            }
        }
        return null;
    }
}
