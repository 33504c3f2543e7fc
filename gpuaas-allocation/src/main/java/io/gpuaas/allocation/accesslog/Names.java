package io.gpuaas.allocation.accesslog;

import java.util.ArrayList;
import java.util.List;

/** Numbers the distinct models or tenants of some logs. The empty name is 0. */
final class Names {
    private final List<String> names = new ArrayList<>(List.of(""));
    private final Fingerprint print = new Fingerprint();

    /** Two longs a slot: 96 bits of the fingerprint, and the name's number. */
    private long[] slots = new long[16];

    int numberOf(char[] text, int from, int length) {
        print.take(text, from, length);
        int at = slotOf(slots, print.high, print.low);
        if (slots[at + 1] != 0) {
            return (int) slots[at + 1];
        }
        slots[at] = print.high;
        slots[at + 1] = (print.low >>> 32 << 32) | names.size();
        names.add(new String(text, from, length));
        if (4 * names.size() > slots.length) {
            long[] larger = new long[2 * slots.length];
            for (int i = 0; i < slots.length; i += 2) {
                if (slots[i + 1] != 0) {
                    System.arraycopy(slots, i, larger, slotOf(larger, slots[i], slots[i + 1]), 2);
                }
            }
            slots = larger;
        }
        return names.size() - 1;
    }

    private static int slotOf(long[] slots, long high, long low) {
        int at = (int) (high >>> 32) & (slots.length - 2);
        while (slots[at + 1] != 0 && (slots[at] != high || (slots[at + 1] ^ low) >>> 32 != 0)) {
            at = (at + 2) & (slots.length - 1);
        }
        return at;
    }

    String get(int number) {
        return names.get(number);
    }
}
