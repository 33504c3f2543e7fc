package io.gpuaas.allocation.store;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Sums each key's tokens for as long as they stay in one quarter hour, and packs the sums into rows. */
public final class TokenWriter {
    /** Rows are sealed at this size, so that no array is ever large. */
    private static final int PAGE = 1 << 18;

    private static final int LONGEST_ROW = 10 * (4 + TokenCount.KINDS);

    private final Map<TokenKey, Tally> tallies = new HashMap<>();
    private final List<TokenKey> keys = new ArrayList<>();
    private final Map<Long, ByteArrayOutputStream> pages = new TreeMap<>();
    private final List<TokenRows> sealed = new ArrayList<>();
    private final byte[] row = new byte[LONGEST_ROW];
    private int rowSize;

    /** One key's open row. */
    public final class Tally {
        private final int key;
        private final long[] counts = new long[TokenCount.KINDS];
        private long first = Long.MAX_VALUE;
        private long last;

        private Tally(int key) {
            this.key = key;
        }

        /** An amount of 0 still says that the key was there. */
        public void add(long time, TokenCount what, long amount) {
            if (first != Long.MAX_VALUE && Stretch.cellStart(time) != Stretch.cellStart(first)) {
                flush();
            }
            last = first == Long.MAX_VALUE ? time : Math.max(last, time);
            first = Math.min(first, time);
            counts[what.index()] += amount;
        }

        private void flush() {
            if (first != Long.MAX_VALUE) {
                pack(key, first, last + 1 - first, counts);
                Arrays.fill(counts, 0);
                first = Long.MAX_VALUE;
            }
        }
    }

    public Tally tally(TokenKey key) {
        return tallies.computeIfAbsent(key, added -> {
            keys.add(added);
            return new Tally(keys.size() - 1);
        });
    }

    /** Adds a row as it is. Its span lies in one quarter hour. */
    public void addRow(TokenKey key, Span span, long[] counts) {
        pack(tally(key).key, span.start(), span.length(), counts);
    }

    private void pack(int key, long start, long length, long[] counts) {
        long day = Math.floorDiv(start, Span.DAY);
        int present = 0;
        for (int i = 0; i < counts.length; i++) {
            present |= counts[i] == 0 ? 0 : 1 << i;
        }
        rowSize = 0;
        put(key);
        put(start - day * Span.DAY);
        put(length);
        put(present);
        for (long count : counts) {
            if (count != 0) {
                put(count);
            }
        }
        ByteArrayOutputStream page = pages.computeIfAbsent(day, it -> new ByteArrayOutputStream());
        page.write(row, 0, rowSize);
        if (page.size() > PAGE - LONGEST_ROW) {
            seal(day, page);
        }
    }

    /** A varint, as in Protocol Buffers, whose writer would be one more object a row. */
    private void put(long number) {
        long rest = number;
        for (; rest >= 0x80; rest >>>= 7) {
            row[rowSize++] = (byte) (rest | 0x80);
        }
        row[rowSize++] = (byte) rest;
    }

    private void seal(long day, ByteArrayOutputStream page) {
        if (page.size() > 0) {
            sealed.add(new TokenRows(keys, day, page.toByteArray()));
            page.reset();
        }
    }

    /** Nothing may be added afterwards. */
    public List<TokenRows> finish() {
        keys.forEach(key -> tally(key).flush());
        pages.forEach(this::seal);
        return List.copyOf(sealed);
    }
}
