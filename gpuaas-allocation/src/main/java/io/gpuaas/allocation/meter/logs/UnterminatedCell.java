package io.gpuaas.allocation.meter.logs;

import io.gpuaas.metrics.dialect.UsageFormat.Field;
import io.gpuaas.model.finding.BadInputException;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** Checks the last cell of a CSV file with no final newline. The file may be complete, or truncated inside that cell. */
final class UnterminatedCell {
    /** The sum and maximum of one kind of token count. */
    static final class Counts {
        private long sum;
        private long largest;

        void add(long count) {
            sum += count;
            largest = Math.max(largest, count);
        }

        /** Whether a count is under 1% of the sum, even if it lost a digit or was as large as the largest. */
        boolean isNegligible(long count) {
            return 100 * Math.max(10 * count + 9, largest) < sum;
        }
    }

    private final LogFields fields;
    private final int key;
    private final boolean isName;
    private final Set<String> earlierNames = new HashSet<>();
    private String previous = "";
    private String cell = "";

    /** {@code key} is the last column's. */
    UnterminatedCell(LogFields fields, int key) {
        this.fields = fields;
        this.key = key;
        this.isName =
                key != LogFields.ABSENT && fields.namesWhere(Field::isName).contains(fields.name(key));
    }

    /** Takes the last cell of each row. */
    void add(String next) {
        if (isName) {
            earlierNames.add(cell);
        }
        previous = cell;
        cell = next;
    }

    /** Takes the last row's values, after the filter has been flushed. */
    void check(RecordValues values, RequestParser parser, long line, RequestFilter filter) {
        LogFields.Layout layout = fields.layoutOf(values.keys);
        LoggedRequest request = new LoggedRequest();
        try {
            if (key == LogFields.ABSENT || !parser.parse(values, layout, request)) {
                return;
            }
        } catch (BadInputException alreadyReported) {
            return;
        }
        Field field = Stream.of(Field.values())
                .filter(it -> layout.keyOf(it) == key)
                .findFirst()
                .orElse(null);
        if (field == Field.TIME && isShortEpoch()) {
            filter.findings.perhapsCut(line, fields.name(key), true);
        } else if (field != null && filter.isInWindow(request) && request.isBilled()) {
            if (field.isName() && isStartOfAName()) {
                filter.findings.perhapsCut(line, fields.name(key), true);
            } else if (field.isCount() && !isWholeCount(field, values, layout, request)) {
                Counts counts = field == Field.OUTPUT || field == Field.TOTAL ? filter.outputs : filter.inputs;
                filter.findings.perhapsCut(line, fields.name(key), !counts.isNegligible(count(values, key)));
            }
        }
    }

    /** A truncated epoch time would date the request years back, and so drop it from the bill. */
    private boolean isShortEpoch() {
        return cell.matches("\\d+") && previous.matches("\\d{" + (cell.length() + 1) + ",}(\\.\\d*)?");
    }

    private boolean isStartOfAName() {
        return !earlierNames.contains(cell) && earlierNames.stream().anyMatch(name -> name.startsWith(cell));
    }

    /** Whether the row itself shows that no digit was lost, or that the count is not needed. */
    private boolean isWholeCount(Field field, RecordValues values, LogFields.Layout layout, LoggedRequest request) {
        long count = count(values, key);
        long input = count(values, layout.keyOf(Field.INPUT));
        long output = count(values, layout.keyOf(Field.OUTPUT));
        long total = count(values, layout.keyOf(Field.TOTAL));
        return count == 0
                || switch (field) {
                    case TOTAL -> (input >= 0 && output >= 0) || total == input;
                    case CACHED, CACHE_WRITE -> !layout.inputExcludesCache && 10 * count > request.input;
                    default -> input >= 0 && output >= 0 && total == input + output;
                };
    }

    /** Negative if the row has none. */
    private static long count(RecordValues values, int key) {
        return key == LogFields.ABSENT ? -1 : RequestParser.integer(values, key).orElse(-1);
    }
}
