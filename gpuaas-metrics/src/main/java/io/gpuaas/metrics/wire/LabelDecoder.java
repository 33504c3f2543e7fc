package io.gpuaas.metrics.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.model.label.Labels;
import java.io.IOException;
import java.util.Arrays;

/**
 * Decodes the labels of one series after another. A store sends series in the order of their labels, so most of a series'
 * bytes are those of the one before, and only the labels that differ are decoded.
 */
final class LabelDecoder {
    // Protobuf tags: the field number, shifted, and 2 for bytes.
    static final int LABEL = 1 << 3 | 2;
    static final int CHUNK = 2 << 3 | 2;
    private static final int NAME = 1 << 3 | 2;
    private static final int VALUE = 2 << 3 | 2;

    private static final int SLOT_BITS = 10;
    private static final int MAX_SHARED_BYTES = 256;

    /** Recent strings, by a hash of their bytes. Series that share one also share the work of hashing it. */
    private final String[] recent = new String[1 << SLOT_BITS];

    // The latest series' labels as they were sent: their bytes, and each one's size, name and value.
    private byte[] encoded = {};
    private int[] sizes = new int[16];
    private String[] names = new String[16];
    private String[] values = new String[16];
    private int count;

    private Labels latest = Labels.of();

    /** Whether {@link #names} begins with the names of {@link #latest}, in their order. */
    private boolean hasLatestNames;

    LabelDecoder() {
        Arrays.fill(recent, "");
    }

    /** Reads a series' fields up to the tag of its first chunk, or to its end. The stream must be over this array. */
    Labels decode(WireReader fields, byte[] frame) throws IOException {
        int start = fields.position();
        int limit = fields.limit();
        int at = start;
        int label = 0;
        for (int known = 0; ; label++) {
            if (label < count) {
                int same = Arrays.mismatch(encoded, known, encoded.length, frame, at, limit);
                for (; label < count && sizes[label] <= same; label++) {
                    same -= sizes[label];
                    known += sizes[label];
                    at += sizes[label];
                }
                fields.skip(at - fields.position());
                known += label < count ? sizes[label] : 0;
            }
            if (!skipToLabel(fields)) {
                break;
            }
            decodeLabel(fields, frame, label);
            sizes[label] = fields.position() - at;
            at += sizes[label];
        }
        count = label;
        if (encoded.length < at - start) {
            encoded = new byte[at - start];
        }
        System.arraycopy(frame, start, encoded, 0, at - start);
        latest = hasLatestNames && count == latest.size() ? latest.withValues(values) : withNewNames();
        hasLatestNames &= count == latest.size();
        return latest;
    }

    private static boolean skipToLabel(WireReader fields) throws IOException {
        int tag = fields.tag();
        for (; tag != LABEL && tag != CHUNK && tag != 0; tag = fields.tag()) {
            fields.skipField(tag);
        }
        return tag == LABEL;
    }

    private void decodeLabel(WireReader fields, byte[] frame, int label) throws IOException {
        QueryResult.requireRoomForALabel(label);
        if (label == sizes.length) {
            sizes = Arrays.copyOf(sizes, 2 * label);
            names = Arrays.copyOf(names, 2 * label);
            values = Arrays.copyOf(values, 2 * label);
        }
        String name = "";
        String value = "";
        int outer = fields.enter();
        for (int tag = fields.tag(); tag != 0; tag = fields.tag()) {
            switch (tag) {
                case NAME -> name = decodeString(fields, frame);
                case VALUE -> value = decodeString(fields, frame);
                default -> fields.skipField(tag);
            }
        }
        fields.leave(outer);
        hasLatestNames &= name.equals(names[label]);
        names[label] = name;
        values[label] = value;
    }

    private String decodeString(WireReader fields, byte[] frame) throws IOException {
        int size = fields.length();
        fields.skip(size);
        int end = fields.position();
        if (size < 3 || size > MAX_SHARED_BYTES) {
            return new String(frame, end - size, size, UTF_8);
        }
        // Numbered names and UUIDs differ in their last bytes.
        int hash = size << 24 ^ frame[end - 3] << 16 ^ frame[end - 2] << 8 ^ frame[end - 1];
        int slot = (hash * 0x9e3779b9) >>> -SLOT_BITS;
        if (!isAsciiOf(recent[slot], frame, end - size, size)) {
            recent[slot] = new String(frame, end - size, size, UTF_8);
        }
        return recent[slot];
    }

    /** A byte outside ASCII is negative, so it equals no character. */
    private static boolean isAsciiOf(String text, byte[] bytes, int offset, int size) {
        if (text.length() != size) {
            return false;
        }
        for (int i = size - 1; i >= 0; i--) {
            if (text.charAt(i) != bytes[offset + i]) {
                return false;
            }
        }
        return true;
    }

    private Labels withNewNames() {
        String[] namesAndValues = new String[2 * count];
        hasLatestNames = true;
        for (int i = 0; i < count; i++) {
            namesAndValues[2 * i] = names[i];
            namesAndValues[2 * i + 1] = values[i];
            hasLatestNames &= i == 0 || names[i - 1].compareTo(names[i]) < 0;
        }
        return Labels.of(namesAndValues);
    }
}
