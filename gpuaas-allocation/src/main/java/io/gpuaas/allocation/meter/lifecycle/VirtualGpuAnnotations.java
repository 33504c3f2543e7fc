package io.gpuaas.allocation.meter.lifecycle;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.gpuaas.metrics.dialect.Schedulers;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.label.Labels;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the annotations of {@linkplain Schedulers.VirtualGpus virtual GPU schedulers}. Malformed ones are ignored. */
public final class VirtualGpuAnnotations {
    private static final JsonFactory JSON = new JsonFactory();

    /** For a MIG instance, its position follows the card's id in brackets. */
    private static final Pattern GRANT =
            Pattern.compile("([^,\\[]+)(?:\\[[^,]*)?,[^,]*,(\\d{1,12}),(\\d{1,6})(?:,.*)?");

    private VirtualGpuAnnotations() {}

    /** The cards that a node's scheduler has registered. */
    static List<NodeFacts.KnownCard> cardsOf(Labels annotations) {
        List<NodeFacts.KnownCard> cards = new ArrayList<>();
        for (Schedulers.VirtualGpus scheduler : Schedulers.VIRTUAL_GPUS) {
            String text = annotations.getOrEmpty(scheduler.registerKey()).strip();
            if (cards.isEmpty() && text.startsWith("[")) {
                cards.addAll(cardsInJson(text));
            } else if (cards.isEmpty()) {
                Stream.of(text.split(":", -1))
                        .map(scheduler.registeredCard()::matcher)
                        .filter(Matcher::matches)
                        .forEach(it -> cards.add(card(it.group("id"), it.group("model"), it.group("memory"))));
            }
        }
        return cards.stream().filter(card -> !card.id().isEmpty()).distinct().toList();
    }

    private static List<NodeFacts.KnownCard> cardsInJson(String text) {
        List<NodeFacts.KnownCard> cards = new ArrayList<>();
        try (JsonParser json = JSON.createParser(text)) {
            json.nextToken();
            while (json.nextToken() == JsonToken.START_OBJECT) {
                Map<String, String> fields = new HashMap<>();
                while (json.nextToken() == JsonToken.FIELD_NAME) {
                    fields.put(json.currentName(), json.nextToken().isScalarValue() ? json.getText() : "");
                    json.skipChildren();
                }
                cards.add(card(
                        fields.getOrDefault("id", ""),
                        fields.getOrDefault("type", ""),
                        fields.getOrDefault("devmem", "")));
            }
        } catch (IOException e) {
            return List.of();
        }
        return cards;
    }

    /** The type may be the vendor, a dash and the card's own name, as in {@code NVIDIA-Tesla T4}. */
    private static NodeFacts.KnownCard card(String id, String type, String memory) {
        String name = type.replaceFirst("^NVIDIA-(?=NVIDIA|.* )", "");
        boolean namesAModel = name.chars().anyMatch(Character::isLetterOrDigit) && !name.equals("NVIDIA");
        Optional<CardModel> model = namesAModel ? Optional.of(CardModel.of(name)) : Optional.empty();
        return new NodeFacts.KnownCard(id, model, memory.matches("\\d{1,12}") ? Long.parseLong(memory) : 0);
    }

    /** The grants of each of a pod's containers, in order. */
    public static List<List<Container.Grant>> grantsOf(Labels annotations) {
        return Schedulers.VIRTUAL_GPUS.stream()
                .flatMap(scheduler -> Stream.ofNullable(annotations.get(scheduler.grantsKey())))
                .limit(1)
                .flatMap(text -> Stream.of(text.strip().replaceFirst(";$", "").split(";", -1)))
                .map(container -> Stream.of(container.split(":", -1))
                        .map(GRANT::matcher)
                        .filter(Matcher::matches)
                        .map(fields -> new Container.Grant(
                                fields.group(1), Long.parseLong(fields.group(2)), Long.parseLong(fields.group(3))))
                        .toList())
                .toList();
    }
}
