package io.gpuaas.allocation.meter.logs;

import io.gpuaas.metrics.dialect.UsageFormat.Field;
import io.gpuaas.model.finding.BadInputException;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.LongStream;

/** Tracks which pages of an export were read. A missing page would drop its requests from the bill. */
final class ExportPages {
    private final Set<Long> numbers = new HashSet<>();
    private long count;
    private String countedIn = "";

    void add(String file, RecordValues values, LogFields.Layout layout) {
        if (layout.has(Field.PAGE) && layout.has(Field.PAGE_COUNT)) {
            RequestParser.integer(values, layout.keyOf(Field.PAGE)).ifPresent(numbers::add);
            long stated = RequestParser.integer(values, layout.keyOf(Field.PAGE_COUNT))
                    .orElse(0);
            if (stated > count) {
                count = stated;
                countedIn = file;
            }
        }
    }

    void requireAll() {
        if (numbers.size() < count) {
            long missing = LongStream.iterate(1, page -> page + 1)
                    .filter(page -> !numbers.contains(page))
                    .findFirst()
                    .orElseThrow();
            throw new BadInputException(countedIn + ": it is from an export of " + count + " pages, and page " + missing
                    + " is in no log. Give all its pages in one run.");
        }
    }
}
