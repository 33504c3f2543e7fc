package io.gpuaas.allocation.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.io.LimitedInput;
import io.gpuaas.model.io.SmallFiles;
import io.gpuaas.model.io.TextFiles;
import io.gpuaas.model.text.Texts;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOSupplier;

/**
 * A table in a delimited text file. The header is the first line that names the required columns, and it determines the
 * separator. Title lines above it, empty rows and repeated headers are skipped.
 */
public final class Sheet {
    private static final int MAX_MEBIBYTES = 1024;
    private static final int MAX_COLUMNS = 500;
    private static final int MAX_TITLE_LINES = 50;
    private static final int MAX_LINES_ABOVE = 1000;
    private static final int MAX_LINE_MEBIBYTES = 4;
    private static final int MAX_CELL_CHARS = 1 << 20;
    private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');

    /** The expected form of a file. {@code fault} returns what a header lacks, or empty if it is complete. */
    public record Form(Function<List<String>, Optional<String>> fault, boolean hasQuotes, String advice) {
        public static Form withColumns(boolean hasQuotes, String advice, String... needed) {
            return new Form(
                    header -> Stream.of(needed)
                            .filter(name -> !header.contains(name))
                            .reduce((a, b) -> a + ", " + b),
                    hasQuotes,
                    advice);
        }
    }

    private record Header(int linesAbove, char separator, List<String> columns) {}

    private final String name;
    private final IOSupplier<InputStream> opener;
    private final Form form;
    private final Header header;
    private final Map<String, Integer> indexes = new HashMap<>();

    private Sheet(String name, IOSupplier<InputStream> opener, Form form) {
        this.name = name;
        this.opener = opener;
        this.form = form;
        this.header = findHeader();
        for (int i = 0; i < header.columns().size(); i++) {
            String column = header.columns().get(i);
            if (!column.isEmpty() && indexes.put(column, i) != null) {
                throw fault(header.linesAbove() + 1, "the header names '" + Texts.excerpt(column) + "' twice");
            }
        }
    }

    public static Sheet read(Path file, Form form) {
        byte[] bytes = SmallFiles.read(
                file,
                MAX_MEBIBYTES,
                in -> LimitedInput.perLine(in, MAX_LINE_MEBIBYTES).readAllBytes());
        return new Sheet(file.toString(), () -> new ByteArrayInputStream(bytes), form);
    }

    /** Streams a file of any size, which is opened more than once. */
    public static Sheet open(String name, IOSupplier<InputStream> opener, Form form) {
        return new Sheet(name, opener, form);
    }

    public static Sheet parse(String name, String text, Form form) {
        return new Sheet(name, () -> new ByteArrayInputStream(text.getBytes(UTF_8)), form);
    }

    public String name() {
        return name;
    }

    /** The column names in lower case, with an underscore for each run of spaces. A column with no name is "". */
    public List<String> columns() {
        return header.columns();
    }

    public char separator() {
        return header.separator();
    }

    int indexOf(String column) {
        return indexes.getOrDefault(column, -1);
    }

    private Header findHeader() {
        String nearest = "";
        Map<Integer, String> titleLines = new TreeMap<>();
        try (BufferedReader text = open()) {
            String line;
            for (int above = 0; titleLines.size() <= MAX_TITLE_LINES && (line = text.readLine()) != null; above++) {

                for (char separator : SEPARATORS) {
                    List<String> columns = namesOf(cellsOf(line, separator));
                    Optional<String> missing = form.fault().apply(columns);
                    if (missing.isEmpty()) {
                        requireNoRowAmong(titleLines, separator, columns.size());
                        return new Header(above, separator, columns);
                    }
                    nearest = nearest.isEmpty() || missing.get().length() < nearest.length() ? missing.get() : nearest;
                }
                if (!line.isBlank()) {
                    titleLines.put(above + 1, line);
                }
                if (above == MAX_LINES_ABOVE
                        || titleLines.values().stream().mapToInt(String::length).sum() > MAX_CELL_CHARS) {
                    break;
                }
            }
        } catch (IOException e) {
            throw unreadable(e, 0);
        }
        throw new BadInputException(name + ": " + (nearest.isEmpty() ? "it is empty" : "no header names " + nearest)
                + ". " + form.advice());
    }

    /** Sorting a spreadsheet together with its header moves data rows above the header. */
    private void requireNoRowAmong(Map<Integer, String> titleLines, char separator, int columns) {
        titleLines.forEach((number, line) -> {
            List<String> cells = cellsOf(line, separator);
            if (cells.size() == columns
                    && 2 * cells.stream().filter(String::isEmpty).count() < columns
                    && cells.stream().filter(cell -> cell.matches("\\d.*")).count() > 2) {
                throw fault(number, "this looks like a row, and is above the header; move it below");
            }
        });
    }

    private List<String> cellsOf(String line, char separator) {
        try (CsvParser parser = parser(new StringReader(line), separator)) {
            return parser.nextToken() == null ? List.of() : nextCells(parser);
        } catch (IOException notCells) {
            return List.of();
        }
    }

    private static List<String> namesOf(List<String> cells) {
        return cells.stream()
                .map(cell -> cell.toLowerCase(Locale.ROOT).replaceAll("\\h+", "_"))
                .toList();
    }

    /** A {@link BadInputException} from the action is prefixed with the file and line. */
    public void forEachRow(Consumer<Row> action) {
        forEachLine(row -> accept(row, action));
    }

    /** For a reader that makes one row of several lines, and then calls {@link #accept} with it. */
    public void forEachLine(Consumer<Row> action) {
        int line = 0;
        try (BufferedReader text = open()) {
            for (int i = 0; i <= header.linesAbove(); i++) {
                text.readLine();
            }
            try (CsvParser parser = parser(text, header.separator())) {
                while (parser.nextToken() != null) {
                    line = header.linesAbove() + 1 + parser.currentLocation().getLineNr();
                    List<String> cells = nextCells(parser);
                    if (!cells.stream().allMatch(String::isEmpty) && !isHeader(cells)) {
                        action.accept(new Row(this, line, cells));
                    }
                }
            }
        } catch (IOException e) {
            throw unreadable(e, line);
        }
    }

    public void accept(Row row, Consumer<Row> action) {
        try {
            action.accept(row);
        } catch (BadInputException e) {
            throw fault(row.line(), String.valueOf(e.getMessage()));
        }
    }

    /** Concatenated files each have a header, perhaps after a byte order mark. */
    private boolean isHeader(List<String> cells) {
        int last = cells.size() - 1;
        return cells.size() == columns().size()
                && cells.get(last).length() == columns().get(last).length()
                && namesOf(cells).equals(columns());
    }

    private static List<String> nextCells(CsvParser parser) throws IOException {
        List<String> cells = new ArrayList<>();
        while (parser.nextToken() == JsonToken.VALUE_STRING) {
            if (cells.size() == MAX_COLUMNS) {
                throw new IOException("it has over " + MAX_COLUMNS + " columns, which is the limit");
            }
            cells.add(trimmed(parser.getText()));
        }
        return cells;
    }

    private static String trimmed(String cell) {
        int from = 0;
        int to = cell.length();
        while (from < to && isBlank(cell.charAt(from))) {
            from++;
        }
        while (from < to && isBlank(cell.charAt(to - 1))) {
            to--;
        }
        return cell.substring(from, to);
    }

    private static boolean isBlank(char c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c) || Character.getType(c) == Character.FORMAT;
    }

    private BufferedReader open() throws IOException {
        return new BufferedReader(TextFiles.reader(LimitedInput.perLine(opener.get(), MAX_LINE_MEBIBYTES)));
    }

    private CsvParser parser(Reader text, char separator) throws IOException {
        CsvSchema schema = CsvSchema.emptySchema().withColumnSeparator(separator);
        CsvParser parser = CsvFactory.builder()
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxStringLength(MAX_CELL_CHARS)
                        .build())
                // Lets a quote follow ", ". It is off for tab-separated files, where it would swallow the separator.
                .configure(CsvParser.Feature.TRIM_SPACES, separator != '\t')
                .build()
                .createParser(text);
        parser.setSchema(form.hasQuotes() ? schema : schema.withoutQuoteChar());
        return parser;
    }

    private BadInputException unreadable(IOException failure, int line) {
        if (failure instanceof CharacterCodingException) {
            return new BadInputException(name + ": it is not UTF-8 text; save it as CSV in UTF-8", failure);
        }
        if (failure instanceof LimitedInput.OverLimitException) {
            return new BadInputException(name + ": " + failure.getMessage(), failure);
        }
        if (failure instanceof NoSuchFileException) {
            return new BadInputException(name + ": there is no such file", failure);
        }
        String cause = failure instanceof JsonProcessingException csv ? csv.getOriginalMessage() : failure.getMessage();
        return fault(line, "this row cannot be read: " + Texts.excerpt(String.valueOf(cause)));
    }

    private BadInputException fault(int line, String problem) {
        return new BadInputException(name + ":" + line + ": " + problem);
    }
}
