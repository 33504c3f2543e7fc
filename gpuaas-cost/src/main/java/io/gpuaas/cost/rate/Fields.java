package io.gpuaas.cost.rate;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.internal.Texts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The fields of one mapping, by their proper names whatever their letter case. */
final class Fields {
    private final Node mapping;
    private final String path;
    private final Faults faults;
    private final Map<String, Node> byName = new HashMap<>();

    /** Notes a fault for each key that is unknown or repeated. The path is "" at the top of the file. */
    Fields(Node mapping, String path, List<String> names, Faults faults) {
        this.mapping = mapping;
        this.path = path;
        this.faults = faults;
        for (Node field : mapping.children()) {
            Optional<String> name =
                    names.stream().filter(field.key().strip()::equalsIgnoreCase).findFirst();
            if (name.isEmpty()) {
                faults.add(field, pathOf(Texts.excerpt(field.key())), "unknown key; " + adviceOn(field, names));
            } else if (byName.putIfAbsent(name.get(), field) != null) {
                faults.add(field, pathOf(name.get()), "given twice; keep one");
            }
        }
    }

    private static String adviceOn(Node field, List<String> names) {
        if (field.kind() == Node.Kind.EMPTY && field.key().matches("\\d.*")) {
            return "between braces a comma ends a value, so write a price as 2.50 and a date as 2026-10-01";
        }
        String letters = field.key().replaceAll("[^a-zA-Z]", "");
        return names.stream()
                .filter(letters::equalsIgnoreCase)
                .findFirst()
                .map(name -> "did you mean " + name + "?")
                .orElse("the keys here are " + String.join(", ", names));
    }

    boolean has(String name) {
        Node field = byName.get(name);
        return field != null && field.kind() != Node.Kind.EMPTY;
    }

    /** Returns the field if it is there and of this kind, and notes a fault if it is of another. */
    Optional<Node> node(String name, Node.Kind kind) {
        return Optional.ofNullable(byName.get(name))
                .filter(field -> has(name) && faults.require(field, pathOf(name), kind));
    }

    /** Returns the parsed value. It is empty if the field is absent, or after noting why it is wrong. */
    <T> Optional<T> optional(String name, Function<String, T> parser) {
        return node(name, Node.Kind.SCALAR).flatMap(field -> {
            try {
                return Optional.of(parser.apply(field.text()));
            } catch (BadInputException e) {
                faults.add(field, pathOf(name), String.valueOf(e.getMessage()));
                return Optional.empty();
            }
        });
    }

    <T> Optional<T> required(String name, String example, Function<String, T> parser) {
        if (!has(name)) {
            faults.add(
                    byName.getOrDefault(name, mapping), pathOf(name), "missing; write, say, " + name + ": " + example);
        }
        return optional(name, parser);
    }

    private String pathOf(String name) {
        return path.isEmpty() ? name : path + "." + name;
    }
}
