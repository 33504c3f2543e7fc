package io.gpuaas.adapter.kubernetes.objects;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.io.LimitedInput;
import io.gpuaas.model.io.SmallFiles;
import io.gpuaas.model.text.Texts;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOFunction;

/** Reads what {@code kubectl get -o json} or {@code -o yaml} prints: objects, lists of them, or several of either. */
public final class Dumps {
    public static final ObjectMapper MAPPER = new ObjectMapper()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY);

    private static final int MAX_MEBIBYTES = 1024;
    private static final int MAX_TOKENS_PER_OBJECT = 500_000;
    private static final int MAX_TOKENS_PER_DOCUMENT = 5_000_000;
    private static final Map<String, Class<? extends HasMetadata>> KINDS = Map.ofEntries(
            Map.entry("Pod", Pod.class),
            Map.entry("Node", Node.class),
            Map.entry("Namespace", Namespace.class),
            Map.entry(ObjectHistory.CLAIM, GenericKubernetesResource.class),
            Map.entry(ObjectHistory.SLICE, GenericKubernetesResource.class));

    private static final String FORM = "what kubectl get -o json or -o yaml prints";

    private final IOConsumer<ObjectNode> out;
    private int count;

    private Dumps(IOConsumer<ObjectNode> out) {
        this.out = out;
    }

    /** Streams the objects one at a time, since a list of all pods is far larger than what is kept from it. */
    public static void read(Path file, Consumer<HasMetadata> out) {
        readEach(file, "nodes,namespaces,pods", object -> {
            Class<? extends HasMetadata> type = KINDS.get(object.path("kind").asText());
            String version = object.path("apiVersion").asText("v1");
            // Custom resources may have these kinds too.
            if (type != null && (version.equals("v1") || version.startsWith("resource.k8s.io/"))) {
                out.accept(MAPPER.treeToValue(object, type));
            }
        });
    }

    /** Streams objects of every kind. If there is none, the error suggests {@code kubectl get} of {@code resources}. */
    public static void readTrees(Path file, String resources, Consumer<JsonNode> out) {
        readEach(file, resources, out::accept);
    }

    private static void readEach(Path file, String resources, IOConsumer<ObjectNode> out) {
        IOFunction<DumpParser, Integer> reading = new Dumps(out)::readAll;
        if (SmallFiles.read(file, MAX_MEBIBYTES, in -> parse(file.toString(), in, MAX_TOKENS_PER_OBJECT, FORM, reading))
                == 0) {
            throw new BadInputException(file + ": it has no Kubernetes object. Save the output of kubectl get "
                    + resources + " -A -o json.");
        }
    }

    /** Reads a file that holds exactly one JSON or YAML object. {@code form} names the expected content in errors. */
    public static JsonNode readDocument(Path file, int maxMebibytes, String form) {
        return SmallFiles.read(
                file, maxMebibytes, in -> parse(file.toString(), in, MAX_TOKENS_PER_DOCUMENT, form, Dumps::onlyObject));
    }

    /** Reads one JSON or YAML object from text, as a ConfigMap holds it. */
    public static JsonNode parseDocument(String text) {
        return parse(
                "its text",
                new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)),
                MAX_TOKENS_PER_OBJECT,
                "YAML",
                Dumps::onlyObject);
    }

    private static JsonNode onlyObject(DumpParser parser) throws IOException {
        List<JsonNode> documents = new ArrayList<>();
        while (parser.nextToken() != null) {
            documents.add(MAPPER.readTree(parser));
        }
        documents.removeIf(it -> it.isValueNode() && it.asText("").isEmpty());
        if (documents.size() != 1 || !documents.get(0).isObject()) {
            throw new IOException("it is not one object");
        }
        return documents.get(0);
    }

    private static <T> T parse(
            String file, InputStream in, int maxTokens, String form, IOFunction<DumpParser, T> reading) {
        try (DumpParser parser = DumpParser.open(in, maxTokens)) {
            return reading.apply(parser);
        } catch (BadInputException e) {
            throw new BadInputException(file + ": " + e.getMessage(), e);
        } catch (IOException | IllegalArgumentException e) {
            String place = e instanceof JsonProcessingException json && json.getLocation() != null
                    ? ":" + json.getLocation().getLineNr()
                    : "";
            String cause = e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.getMessage();
            for (Throwable inner = e; inner != null; inner = inner.getCause()) {
                cause = inner instanceof LimitedInput.OverLimitException ? inner.getMessage() : cause;
            }
            throw new BadInputException(
                    file + place + ": this is not " + form + ": " + Texts.excerpt(String.valueOf(cause)), e);
        }
    }

    /** Returns how many objects and lists there were. */
    private int readAll(DumpParser parser) throws IOException {
        while (parser.nextToken() != null) {
            readDocument(parser);
        }
        return count;
    }

    private void readDocument(DumpParser parser) throws IOException {
        parser.beginObject();
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            if (parser.currentToken() == JsonToken.VALUE_NULL
                    || parser.getText().isEmpty()) {
                return;
            }
            throw new IOException("it begins with '" + parser.getText() + "'");
        }
        ObjectNode rest = MAPPER.createObjectNode();
        boolean isList = false;
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String field = parser.currentName();
            if (parser.nextToken() == JsonToken.START_ARRAY && field.equals("items")) {
                isList = true;
                count++;
                // A list that comes straight from the API server gives the kind once, before its items.
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    parser.beginObject();
                    take(MAPPER.readTree(parser), rest.path("kind").asText().replaceFirst("List$", ""));
                }
            } else {
                rest.set(field, MAPPER.readTree(parser));
            }
        }
        if (!isList) {
            take(rest, "");
        } else if (!rest.has("kind")) {
            throw new IOException("the list has no kind, which kubectl prints last, so the file may be cut short");
        } else if (!rest.path("metadata").path("continue").asText().isEmpty()) {
            throw new IOException("it is only one page of a list");
        }
    }

    private void take(JsonNode object, String kindOfList) throws IOException {
        String kind = object.path("kind").asText(kindOfList);
        if (kind.isEmpty() || !(object instanceof ObjectNode fields)) {
            throw new IOException("an object has no kind");
        }
        count++;
        out.accept(fields.put("kind", kind));
    }
}
