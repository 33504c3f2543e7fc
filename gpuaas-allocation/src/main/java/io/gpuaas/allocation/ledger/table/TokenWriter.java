package io.gpuaas.allocation.ledger.table;

import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Sums each key's tokens per quarter hour, and packs the sums into rows. */
public final class TokenWriter {
    /** A page is sealed at this size, so that no array is ever large. */
    private static final int PAGE_BYTES = 1 << 18;

    private static final int MAX_ROW_BYTES = 10 * (4 + TokenCount.KINDS);

    /** An open row is its start, length and counts, stored together so that they take one memory access. */
    private static final int OPEN_ROW_LONGS = 2 + TokenCount.KINDS;

    private static final class Page {
        final long day;
        byte[] bytes = new byte[2 * MAX_ROW_BYTES];
        int size;
        long start = Long.MAX_VALUE;
        long end = Long.MIN_VALUE;

        Page(long day) {
            this.day = day;
        }

        /** Writes a varint. The page has room for a whole row. */
        void put(long number) {
            long rest = number;
            for (; rest >= 0x80; rest >>>= 7) {
                bytes[size++] = (byte) (rest | 0x80);
            }
            bytes[size++] = (byte) rest;
        }
    }

    private final Map<TokenKey, Integer> ids = new HashMap<>();
    private final TokenRows.Keys keys = new TokenRows.Keys(new ArrayList<>(), new HashSet<>());
    private final Map<Long, Page> pages = new TreeMap<>();
    private final List<TokenRows> sealed = new ArrayList<>();
    private Page page = new Page(Long.MIN_VALUE);
    private long[] open = new long[OPEN_ROW_LONGS];

    public int idOf(TokenKey key) {
        return ids.computeIfAbsent(key, added -> {
            keys.all().add(added);
            keys.sources().add(new TokenRows.SourceInCluster(added.source(), added.cluster()));
            if (keys.all().size() * OPEN_ROW_LONGS > open.length) {
                open = Arrays.copyOf(open, 2 * open.length);
            }
            return keys.all().size() - 1;
        });
    }

    /** Prefetches the memory that {@link #add} will use for this key. */
    public long touch(int key) {
        return open[key * OPEN_ROW_LONGS] + open[key * OPEN_ROW_LONGS + OPEN_ROW_LONGS - 1];
    }

    /** An amount of 0 still records that the key was present. */
    public void add(int key, long time, TokenCount what, long amount) {
        int at = key * OPEN_ROW_LONGS;
        if (open[at + 1] == 0
                || (time != open[at] && ActivityCells.cellStart(time) != ActivityCells.cellStart(open[at]))) {
            flush(key);
            open[at] = time;
        }
        long end = Math.max(open[at] + open[at + 1], time + 1);
        open[at] = Math.min(open[at], time);
        open[at + 1] = end - open[at];
        open[at + 2 + what.index()] += amount;
    }

    private void flush(int key) {
        int at = key * OPEN_ROW_LONGS;
        if (open[at + 1] > 0) {
            pack(key, open[at], open[at + 1], open, at + 2);
            Arrays.fill(open, at, at + OPEN_ROW_LONGS, 0);
        }
    }

    /** Adds a finished row. Its span must lie in one quarter hour. */
    public void addRow(TokenKey key, Span span, long[] counts) {
        pack(idOf(key), span.start(), span.length(), counts, 0);
    }

    private void pack(int key, long start, long length, long[] counts, int from) {
        long day = Math.floorDiv(start, Span.DAY);
        if (page.day != day) {
            page = pages.computeIfAbsent(day, Page::new);
        }
        int present = 0;
        for (int i = 0; i < TokenCount.KINDS; i++) {
            present |= counts[from + i] == 0 ? 0 : 1 << i;
        }
        page.put(key);
        page.put(start - day * Span.DAY);
        page.put(length);
        page.put(present);
        for (int i = from; i < from + TokenCount.KINDS; i++) {
            if (counts[i] != 0) {
                page.put(counts[i]);
            }
        }
        page.start = Math.min(page.start, start);
        page.end = Math.max(page.end, start + length);
        if (page.size > PAGE_BYTES) {
            seal(page);
        } else if (page.size + MAX_ROW_BYTES > page.bytes.length) {
            page.bytes = Arrays.copyOf(page.bytes, Math.min(2 * page.bytes.length, PAGE_BYTES + MAX_ROW_BYTES));
        }
    }

    private void seal(Page full) {
        if (full.size > 0) {
            sealed.add(new TokenRows(keys, new Span(full.start, full.end), Arrays.copyOf(full.bytes, full.size)));
            full.size = 0;
            full.start = Long.MAX_VALUE;
            full.end = Long.MIN_VALUE;
        }
    }

    /** Nothing may be added afterwards. */
    public List<TokenRows> finish() {
        IntStream.range(0, keys.all().size()).forEach(this::flush);
        pages.values().forEach(this::seal);
        return List.copyOf(sealed);
    }
}
