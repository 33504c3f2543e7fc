package io.gpuaas.allocation.io;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Rejects an unquoted decimal comma, such as {@code 1,5}, in a comma-separated file. If the row omits its last cell,
 * that looks like a 1 and a 5 in two columns. It is read as two cells only if the next column is known to hold numbers.
 */
final class CutNumbers {
    /** The quantity columns of usage files and their own prices. Other numeric columns are prices, which may have many decimals. */
    private static final Set<String> AMOUNTS =
            Set.of("gpus", "pods", "cpus", "memory_gib", "priority", "quantity", "unit_price");

    /** A column with a number in each of this many rows is numeric: nobody makes the same mistakes in all of them. */
    private static final int MIN_ROWS_OF_NUMBERS = 5;

    private static final Pattern WHOLE = Pattern.compile("[^\\d.,]{0,5}\\d+");
    private static final Pattern FRACTION = Pattern.compile("\\d+(\\.\\d+|[eE][-+]?\\d+)?(\\h*\\p{Sc}|\\h+[A-Z]{3})?");
    private static final Pattern ID = Pattern.compile("[1-9]\\d{3,}");

    /** Statistics of one column. */
    private static final class Column {
        int numbers;
        boolean hasText;

        /** The first rows in which this column may hold part of a split number, by whether it looks like an id. */
        final Map<Boolean, Row> suspects = new TreeMap<>();
    }

    private final Sheet sheet;
    private final int index;
    private final List<Column> columns;
    private int rows;
    private boolean hasShortRows;

    private CutNumbers(Sheet sheet, int index) {
        this.sheet = sheet;
        this.index = index;
        this.columns = sheet.columns().stream().map(name -> new Column()).toList();
    }

    static void requireNone(Sheet sheet, String column) {
        int index = sheet.indexOf(column);
        // In the last column, Row.requireAligned finds the extra cell.
        if (sheet.separator() == ',' && index >= 0 && index < sheet.columns().size() - 1) {
            CutNumbers numbers = new CutNumbers(sheet, index);
            sheet.forEachRow(numbers::add);
            numbers.suspect().ifPresent(row -> {
                String whole = row.cells().get(index);
                String fraction = row.cells().get(index + 1);
                throw new BadInputException(sheet.name() + ":" + row.line() + ": " + column + ": "
                        + Texts.excerpt(whole + "," + fraction)
                        + " may be one number with a decimal comma. If it is, put it in quotes; if these are two cells, write the first as "
                        + Texts.excerpt(whole) + ".0");
            });
        }
    }

    private void add(Row row) {
        List<String> cells = row.cells();
        rows++;
        hasShortRows |= cells.size() < columns.size();
        boolean mayBeCut =
                cells.size() > index + 1 && WHOLE.matcher(cells.get(index)).matches();
        for (int i = index + 1; i < Math.min(cells.size(), columns.size()); i++) {
            String cell = cells.get(i);
            Column column = columns.get(i);
            boolean isNumber = FRACTION.matcher(cell).matches();
            column.numbers += isNumber ? 1 : 0;
            column.hasText = column.hasText || (!isNumber && cell.chars().anyMatch(Character::isLetter));
            // A split number shifts each later number one column right, up to the first column that has no number.
            mayBeCut &= isNumber;
            if (mayBeCut) {
                column.suspects.putIfAbsent(ID.matcher(cells.get(index + 1)).matches(), row);
            }
        }
    }

    private Optional<Row> suspect() {
        for (int i = index + 1; i < columns.size(); i++) {
            Column column = columns.get(i);
            boolean holdsNumbers = isAmount(i) || (column.numbers == rows && rows >= MIN_ROWS_OF_NUMBERS);
            if (!isAmount(index) || hasShortRows || !holdsNumbers) {
                boolean takesIds = isAmount(index) && !column.hasText;
                return Optional.ofNullable(
                        column.suspects.getOrDefault(false, takesIds ? null : column.suspects.get(true)));
            }
        }
        return Optional.empty();
    }

    private boolean isAmount(int column) {
        return AMOUNTS.contains(sheet.columns().get(column));
    }
}
