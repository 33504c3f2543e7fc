package io.gpuaas.allocation.io;

import io.gpuaas.model.finding.SafeText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

/** Aligns cells in columns: text to the left, figures to the right. */
public final class TextTable {
    private static final int GAP = 2;

    /** A longer cell overflows in its own row, so that it does not widen every other row. */
    private static final int MAX_COLUMN_WIDTH = 80;

    /** Pairs of first and last code points that a terminal draws two cells wide: CJK, Hangul, full width, emoji. */
    private static final int[] WIDE = {
        0x1100, 0x115f, 0x2e80, 0xa4cf, 0xac00, 0xd7a3, 0xf900, 0xfaff, 0xfe30, 0xfe6f, 0xff00, 0xff60, 0xffe0, 0xffe6,
        0x1f300, 0x1faff, 0x20000, 0x3fffd
    };

    private final int textColumns;
    private final List<List<String>> rows = new ArrayList<>();
    private final List<Integer> widths = new ArrayList<>();

    public TextTable(int textColumns) {
        this.textColumns = textColumns;
    }

    /** Begins a table with a row of headings and a rule. */
    public static TextTable headed(int textColumns, String... headings) {
        return headed(textColumns, List.of(headings));
    }

    public static TextTable headed(int textColumns, List<String> headings) {
        TextTable table = new TextTable(textColumns);
        table.addRow(headings);
        table.addRule();
        return table;
    }

    public void addRow(List<String> cells) {
        List<String> row = cells.stream().map(SafeText::printable).toList();
        for (int column = 0; column < row.size(); column++) {
            if (column == widths.size()) {
                widths.add(0);
            }
            widths.set(column, Math.max(widths.get(column), Math.min(MAX_COLUMN_WIDTH, width(row.get(column)))));
        }
        rows.add(row);
    }

    public void addRule() {
        rows.add(List.of());
    }

    private static int width(String cell) {
        int width = 0;
        for (int at = 0; at < cell.length(); at = cell.offsetByCodePoints(at, 1)) {
            int codePoint = cell.codePointAt(at);
            int edge = Arrays.binarySearch(WIDE, codePoint);
            boolean isWide = edge >= 0 || (-edge - 1) % 2 == 1;
            width += Character.getType(codePoint) == Character.NON_SPACING_MARK ? 0 : isWide ? 2 : 1;
        }
        return width;
    }

    @Override
    public String toString() {
        String rule = "-".repeat(widths.stream().mapToInt(width -> width + GAP).sum() - GAP);
        StringBuilder text = new StringBuilder();
        for (List<String> row : rows) {
            StringJoiner line = new StringJoiner(" ".repeat(GAP)).setEmptyValue(rule);
            for (int column = 0; column < row.size(); column++) {
                String cell = row.get(column);
                String padding = " ".repeat(Math.max(0, widths.get(column) - width(cell)));
                line.add(column < textColumns ? cell + padding : padding + cell);
            }
            text.append(line.toString().stripTrailing()).append('\n');
        }
        return text.toString();
    }
}
