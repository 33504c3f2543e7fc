package io.gpuaas.model.document;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.io.SmallFiles;
import io.gpuaas.model.io.TextFiles;
import io.gpuaas.model.text.Texts;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.commons.io.function.IOSupplier;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/** Parses a small YAML or JSON file into nodes that carry their line and column. */
final class Document {
    private static final int MAX_MEBIBYTES = 2;
    private static final int MAX_DEPTH = 16;
    private static final int MAX_VALUES = 250_000;

    private final String name;
    private final JsonParser parser;
    private final YamlCommas commas = new YamlCommas();
    private int values;

    private Document(String name, JsonParser parser) {
        this.name = name;
        this.parser = parser;
    }

    static Node read(Path file) {
        String name = file.toString();
        byte[] bytes = SmallFiles.read(file, MAX_MEBIBYTES);
        InputStream in = new ByteArrayInputStream(bytes);
        return name.toLowerCase(Locale.ROOT).endsWith(".json")
                ? read(name, "JSON", () -> new JsonFactory().createParser(bytes))
                : read(name, "YAML", () -> new YAMLFactory().createParser(TextFiles.reader(in)));
    }

    static Node parse(String name, String yaml) {
        SmallFiles.requireSmall(name, yaml.length(), MAX_MEBIBYTES);
        return read(name, "YAML", () -> new YAMLFactory().createParser(yaml));
    }

    private static Node read(String name, String format, IOSupplier<JsonParser> opener) {
        try (JsonParser parser = opener.get()) {
            return new Document(name, parser).onlyRoot();
        } catch (IOException e) {
            throw new BadInputException(name + describe(format, e), e);
        }
    }

    private static String describe(String format, IOException failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof CharacterCodingException) {
                return ": it is not UTF-8 text; save it as UTF-8";
            }
            if (cause instanceof MarkedYAMLException yaml && yaml.getProblemMark() != null) {
                String advice = yaml.getProblem().contains("mapping values")
                        ? "; check the indentation and that a plain space follows each colon, and begin a title or a note above with #"
                        : "";
                return ":" + (yaml.getProblemMark().getLine() + 1) + ":"
                        + (yaml.getProblemMark().getColumn() + 1) + ": this is not valid YAML: "
                        + Texts.excerpt(yaml.getProblem()) + advice;
            }
        }
        if (failure instanceof JsonProcessingException json && json.getLocation() != null) {
            // Jackson's own advice is about its settings, which the reader of this message cannot change.
            String problem = json.getOriginalMessage()
                    .replaceFirst("(?s)\\s*\\((start marker|for \\w+ start|not recognized).*|: enable `.*", "");
            return ":" + json.getLocation().getLineNr() + ":"
                    + json.getLocation().getColumnNr() + ": this is not valid " + format + ": "
                    + Texts.excerpt(problem);
        }
        return ": this is not valid " + format + ": " + Texts.excerpt(String.valueOf(failure.getMessage()));
    }

    private BadInputException fault(JsonLocation place, String problem) {
        return new BadInputException(name + ":" + place.getLineNr() + ":" + place.getColumnNr() + ": " + problem);
    }

    private JsonToken nextToken() throws IOException {
        JsonToken token = parser.nextToken();
        if (parser instanceof YAMLParser) {
            commas.faultAt(parser).ifPresent(fault -> {
                throw fault(parser.currentTokenLocation(), fault);
            });
        }
        return token;
    }

    private Node onlyRoot() throws IOException {
        Node root = new Node(Node.Kind.EMPTY, "", "", List.of(), 1, 1);
        while (nextToken() != null) {
            JsonLocation place = parser.currentTokenLocation();
            Node next = node("", place, 0);
            if (root.kind() == Node.Kind.EMPTY) {
                root = next;
            } else if (next.kind() != Node.Kind.EMPTY) {
                throw fault(place, "a second document begins here; keep one");
            }
        }
        return root;
    }

    private Node node(String key, JsonLocation place, int depth) throws IOException {
        if (depth > MAX_DEPTH) {
            throw fault(place, "this is nested deeper than the limit of " + MAX_DEPTH + " levels");
        }
        if (++values > MAX_VALUES) {
            throw new BadInputException(name + ": it is over the limit of " + MAX_VALUES + " values");
        }
        JsonToken token = parser.currentToken();
        if (token.isScalarValue()) {
            String text = token == JsonToken.VALUE_NULL ? null : parser.getText();
            Node.Kind kind = parser instanceof YAMLParser yaml && yaml.isCurrentAlias()
                    ? Node.Kind.ALIAS
                    : text == null || text.isBlank() ? Node.Kind.EMPTY : Node.Kind.SCALAR;
            return new Node(kind, key, text, List.of(), place.getLineNr(), place.getColumnNr());
        }
        boolean isMapping = token == JsonToken.START_OBJECT;
        List<Node> children = new ArrayList<>();
        while (!nextToken().isStructEnd()) {
            JsonLocation childPlace = parser.currentTokenLocation();
            String childKey = isMapping ? parser.currentName() : "";
            if (isMapping) {
                nextToken();
            }
            children.add(node(childKey, childPlace, depth + 1));
        }
        Node.Kind kind = isMapping ? Node.Kind.MAPPING : Node.Kind.LIST;
        return new Node(kind, key, "", children, place.getLineNr(), place.getColumnNr());
    }
}
