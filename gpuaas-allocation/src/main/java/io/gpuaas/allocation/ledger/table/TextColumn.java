package io.gpuaas.allocation.ledger.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A growing list of byte strings. Each has two bytes of overhead, where a string object would have forty. */
public final class TextColumn {
    private static final int PAGE_BITS = 8;
    private static final int PAGE_SIZE = 1 << PAGE_BITS;

    /** The strings of a page lie end to end in one array, so that no large block of heap is ever needed. */
    private byte[][] pages = new byte[0][];

    private final LongColumn ends = new LongColumn();
    private int used;
    private long bytes;

    public int add(String text) {
        byte[] encoded = text.getBytes(UTF_8);
        return add(encoded, 0, encoded.length);
    }

    int add(byte[] source, int from, int to) {
        int id = size();
        int page = id >>> PAGE_BITS;
        if ((id & (PAGE_SIZE - 1)) == 0) {
            pages = page < pages.length ? pages : Arrays.copyOf(pages, 2 * page + 1);
            pages[page] = new byte[used];
            used = 0;
        }
        int end = Math.addExact(used, to - from);
        if (end > pages[page].length) {
            pages[page] = Arrays.copyOf(pages[page], Math.max(end, end + end / 2));
        }
        System.arraycopy(source, from, pages[page], used, to - from);
        ends.add(end);
        used = end;
        bytes += to - from;
        if ((id & (PAGE_SIZE - 1)) == PAGE_SIZE - 1 && end < pages[page].length) {
            pages[page] = Arrays.copyOf(pages[page], end);
        }
        return id;
    }

    /** The array that holds a string, from its {@link #start} to its {@link #end}. */
    byte[] page(int id) {
        return pages[id >>> PAGE_BITS];
    }

    int start(int id) {
        return (id & (PAGE_SIZE - 1)) == 0 ? 0 : end(id - 1);
    }

    int end(int id) {
        return (int) ends.get(id);
    }

    public String get(int id) {
        int start = start(id);
        return new String(page(id), start, end(id) - start, UTF_8);
    }

    public int size() {
        return ends.size();
    }

    /** About how much memory the strings take. */
    long bytes() {
        return bytes + ends.bytes();
    }
}
