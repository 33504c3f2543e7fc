package io.gpuaas.allocation.ledger.file;

import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.text.Texts;
import java.util.Arrays;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** Adds a ledger to a store, by the rules of merging. */
public final class TopUp {
    private TopUp() {}

    /** Returns the names of the files that changed. A conflict changes none. */
    public static List<String> write(LedgerData ledger, Store store) {
        try (Store.Writer writer = store.writer(Store.Kind.LEDGERS)) {
            List<String> changed = write(ledger, store, writer, EmptyPeriods.UNNAMED);
            writer.commit();
            return changed;
        }
    }

    static List<String> write(LedgerData ledger, Store store, Store.Writer writer, String source) {
        DayIndex saved = new DayIndex();
        saved.add(store, writer);
        DaySplitter splitter = new DaySplitter(ledger);
        EmptyPeriods empty = EmptyPeriods.of(store, writer, source);
        SortedSet<String> changed = new TreeSet<>();
        for (long epochDay : splitter.days()) {
            DayParts day = saved.fetch(epochDay, file -> DayIndex.bytesOf(file, writer))
                    .get();
            List<LedgerPart> parts = splitter.take(epochDay);
            String subject = "The new ledger and " + Texts.some(saved.filesOf(epochDay));
            parts.forEach(part ->
                    day.add(part, subject, "Nothing was written. If the new one is right, move that day's file away."));
            parts.forEach(empty::add);
            for (DayFileName name :
                    parts.stream().map(DayFileName::of).distinct().toList()) {
                byte[] bytes = DayFile.encode(day.compacted(name.cluster()));
                if (!Arrays.equals(writer.read(name.toString()).orElse(null), bytes)) {
                    writer.write(name.toString(), bytes);
                    changed.add(name.toString());
                }
            }
        }
        empty.save(writer);
        return List.copyOf(changed);
    }
}
