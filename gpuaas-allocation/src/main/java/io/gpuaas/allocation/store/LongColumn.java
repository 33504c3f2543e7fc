package io.gpuaas.allocation.store;

import java.util.Arrays;

/** A growing list of longs, in pages so that growth never copies it or needs one large block of heap. */
final class LongColumn {
    private static final int PAGE_BITS = 12;
    private static final int PAGE_SIZE = 1 << PAGE_BITS;

    private long[][] pages = new long[0][];
    private int size;

    void add(long value) {
        int page = size >>> PAGE_BITS;
        if (size % PAGE_SIZE == 0) {
            if (page == pages.length) {
                pages = Arrays.copyOf(pages, 2 * page + 1);
            }
            pages[page] = new long[PAGE_SIZE];
        }
        pages[page][size % PAGE_SIZE] = value;
        size = Math.incrementExact(size);
    }

    long get(int index) {
        return pages[index >>> PAGE_BITS][index & (PAGE_SIZE - 1)];
    }

    int size() {
        return size;
    }
}
