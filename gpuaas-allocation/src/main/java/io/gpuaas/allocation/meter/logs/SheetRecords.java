package io.gpuaas.allocation.meter.logs;

import io.gpuaas.allocation.io.Row;
import io.gpuaas.allocation.io.Sheet;
import io.gpuaas.allocation.io.TimeColumns;
import io.gpuaas.metrics.dialect.UsageFormat.Field;
import io.gpuaas.model.finding.BadInputException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.function.IOSupplier;

/** Reads the rows of a CSV log. */
final class SheetRecords {
    private final Sheet sheet;
    private final RequestFilter out;
    private final RequestParser requests;
    private final JsonRecords json;
    private final RecordValues values;
    private final List<JsonKey> keys;

    /** A row that ends at or before this column has lost a value needed for billing, or some of its digits. */
    private final int lastBilledColumn;

    private final UnterminatedCell lastCell;
    private final boolean needsLatencies;

    /** The file's last non-zero byte. In UTF-16 every other byte is zero. */
    private byte lastByte;

    /** The previous row's line if it had all its cells and is in {@link #values}, otherwise 0. */
    private long fullLine;

    /** The previous row's line if it was truncated, otherwise 0. Only the last row may be truncated. */
    private long cutLine;

    SheetRecords(
            IOSupplier<InputStream> opener, LogFields fields, ZoneId zone, boolean needsLatencies, RequestFilter out) {
        List<String> timeNames = fields.namesOf(Field.TIME);
        this.sheet = Sheet.open(
                out.findings.file(),
                () -> watchingEnd(opener.get()),
                new Sheet.Form(
                        header -> Optional.of("a time, such as " + timeNames.get(timeNames.size() > 1 ? 1 : 0))
                                .filter(it -> Collections.disjoint(header, timeNames)),
                        true,
                        "Name its fields (AccessLog.withField)."));
        this.out = out;
        this.requests = new RequestParser(
                fields, zone, new TimeColumns(sheet, timeNames.toArray(String[]::new))::parse, needsLatencies);
        this.json = new JsonRecords(fields, requests, out);
        this.values = new RecordValues(fields.size());
        this.keys = sheet.columns().stream().map(new JsonKey(fields)::inner).toList();
        this.lastBilledColumn = fields.namesWhere(it -> it.isBilled() || it == Field.JSON_TEXT).stream()
                .mapToInt(sheet.columns()::indexOf)
                .max()
                .orElseThrow();
        this.lastCell = new UnterminatedCell(fields, keys.get(keys.size() - 1).number);
        this.needsLatencies = needsLatencies;
    }

    private InputStream watchingEnd(InputStream file) {
        return new FilterInputStream(file) {
            private byte last;

            @Override
            public int read(byte[] bytes, int from, int length) throws IOException {
                int count = super.read(bytes, from, length);
                for (int i = Math.max(0, count - 2); i < count; i++) {
                    last = bytes[from + i] == 0 ? last : bytes[from + i];
                }
                // The file is also opened to read its header and date format, which may stop before the end.
                if (count < 0) {
                    lastByte = last;
                }
                return count;
            }
        };
    }

    void read() {
        sheet.forEachRow(row -> {
            reportCutRow();
            read(row);
        });
        boolean endsWithNewline = lastByte == '\n' || lastByte == '\r';
        if (cutLine > 0 && !endsWithNewline) {
            out.findings.unfinished(cutLine);
        } else {
            reportCutRow();
        }
        boolean endsInACell = !Character.isWhitespace(lastByte) && lastByte != '"' && lastByte != sheet.separator();
        if (fullLine > 0 && endsInACell && !needsLatencies) {
            out.flush();
            lastCell.check(values, requests, fullLine, out);
        }
    }

    private void reportCutRow() {
        if (cutLine > 0) {
            out.findings.damaged(cutLine, 0, "it has fewer cells than the header");
            cutLine = 0;
        }
    }

    private void read(Row row) {
        List<String> cells = row.cells();
        fullLine = 0;
        if (cells.size() < keys.size() && cells.size() - 1 <= lastBilledColumn) {
            boolean isNote =
                    cells.size() == 1 && !Character.isDigit(cells.get(0).charAt(0));
            cutLine = isNote ? 0 : row.line();
            return;
        }
        try {
            // JSON in a cell has commas and dates, and would be mistaken for a row swallowed by a stray quote.
            List<String> plain =
                    cells.stream().map(it -> isJson(it) ? "{}" : it).toList();
            new Row(sheet, row.line(), plain).requireAligned();
        } catch (BadInputException e) {
            out.findings.damaged(row.line(), 0, String.valueOf(e.getMessage()));
            return;
        }
        values.clear();
        for (int i = 0; i < Math.min(cells.size(), keys.size()); i++) {
            JsonKey key = keys.get(i);
            String cell = cells.get(i);
            if (key.mayBeJsonText) {
                json.readJsonText(cell, key, values);
            } else if (key.number != LogFields.ABSENT) {
                values.setText(key.number, RecordValues.Type.TEXT, cell.toCharArray(), 0, cell.length());
            }
        }
        if (out.accept(values, requests, row.line(), 0) && cells.size() == keys.size()) {
            fullLine = row.line();
            lastCell.add(cells.get(cells.size() - 1));
        }
    }

    private static boolean isJson(String cell) {
        return (cell.startsWith("{") && cell.endsWith("}"))
                || (cell.startsWith("[") && cell.endsWith("]"))
                || (cell.startsWith("\"{") && cell.endsWith("}\""));
    }
}
