package io.gpuaas.adapter.kubernetes;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.gpuaas.allocation.lifecycle.Container;
import io.gpuaas.allocation.lifecycle.NodeFacts;
import io.gpuaas.model.hardware.CardModel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads HAMi's annotations. One that is not well formed says nothing, and the requests and labels stand. */
final class Hami {
    private static final String REGISTER = "hami.io/node-nvidia-register";
    private static final String ALLOCATED = "hami.io/vgpu-devices-allocated";

    /** A MIG instance's place follows its card's id, in brackets. */
    private static final Pattern GRANT =
            Pattern.compile("([^,\\[]+)(?:\\[[^,]*)?,[^,]*,(\\d{1,12}),(\\d{1,6})(?:,.*)?");

    private static final Pattern OLD_CARD = Pattern.compile("([^,]+),\\d+,(\\d{1,12}),\\d+,([^,]*)(?:,.*)?");

    private Hami() {}

    static boolean runsOn(Node node) {
        return Fields.annotation(node, REGISTER).isPresent();
    }

    static List<NodeFacts.KnownCard> cardsOf(Node node) {
        String text = Fields.annotation(node, REGISTER).orElse("").strip();
        List<NodeFacts.KnownCard> cards = new ArrayList<>();
        if (text.startsWith("[")) {
            try {
                Dumps.MAPPER
                        .readTree(text)
                        .forEach(it -> cards.add(card(
                                it.path("id").asText(),
                                it.path("type").asText(),
                                it.path("devmem").asLong())));
            } catch (JsonProcessingException e) {
                return List.of();
            }
        } else {
            Stream.of(text.split(":", -1))
                    .map(OLD_CARD::matcher)
                    .filter(Matcher::matches)
                    .forEach(fields ->
                            cards.add(card(fields.group(1), fields.group(3), Long.parseLong(fields.group(2)))));
        }
        return cards.stream().filter(card -> !card.id().isEmpty()).distinct().toList();
    }

    /** Its type may be the vendor, a dash and then the card's own name, as in {@code NVIDIA-Tesla T4}. */
    private static NodeFacts.KnownCard card(String id, String type, long mebibytes) {
        String name = type.replaceFirst("^NVIDIA-(?=NVIDIA|.* )", "");
        return new NodeFacts.KnownCard(
                id,
                Optional.of(name)
                        .filter(it -> !it.isBlank() && !it.equals("NVIDIA"))
                        .map(CardModel::of),
                mebibytes);
    }

    /** The grants of each container, in order. */
    static List<List<Container.Grant>> grantsOf(Pod pod) {
        String text = Fields.annotation(pod, ALLOCATED).orElse("").strip();
        List<List<Container.Grant>> containers = new ArrayList<>();
        for (String container : text.replaceFirst(";$", "").split(";", -1)) {
            containers.add(Stream.of(container.split(":", -1))
                    .map(GRANT::matcher)
                    .filter(Matcher::matches)
                    .map(fields -> new Container.Grant(
                            fields.group(1), Long.parseLong(fields.group(2)), Long.parseLong(fields.group(3))))
                    .toList());
        }
        return containers;
    }
}
