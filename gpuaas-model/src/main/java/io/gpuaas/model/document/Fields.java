package io.gpuaas.model.document;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads the fields of one mapping, ignoring the case of keys. It continues after an error, to report all of them. */
public final class Fields {
    private final Node mapping;
    private final String path;
    private final Faults faults;
    private final int faultsBefore;
    private final Map<String, Node> byName = new HashMap<>();

    /** Notes a fault for each key that is unknown or repeated. The path is "" at the top of the file. */
    private Fields(Node mapping, String path, List<String> names, Faults faults) {
        this.mapping = mapping;
        this.path = path;
        this.faults = faults;
        this.faultsBefore = faults.count();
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

    /** Reads JSON if the name ends in {@code .json}, or else YAML. Messages call the file {@code what}, such as "a rate card". */
    public static Fields read(Path file, String what, List<String> keys) {
        return top(file.toString(), Document.read(file), what, keys);
    }

    public static Fields parse(String name, String yaml, String what, List<String> keys) {
        return top(name, Document.parse(name, yaml), what, keys);
    }

    private static Fields top(String name, Node root, String what, List<String> keys) {
        if (root.kind() != Node.Kind.MAPPING) {
            throw new BadInputException(name + ": it is " + root.kind().description + ", but " + what
                    + " is a YAML or JSON mapping with the keys " + String.join(", ", keys));
        }
        return new Fields(root, "", keys, new Faults(name));
    }

    /** Reads the top-level scalars of another tool's file, and ignores everything else. */
    public static Map<String, String> valuesOf(Path file) {
        Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        Document.read(file).children().stream()
                .filter(node -> node.kind() == Node.Kind.SCALAR)
                .forEach(node -> values.put(node.key(), node.text()));
        return values;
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

    public boolean has(String name) {
        Node field = byName.get(name);
        return field != null && field.kind() != Node.Kind.EMPTY;
    }

    public boolean isMapping(String name) {
        Node field = byName.get(name);
        return field != null && field.kind() == Node.Kind.MAPPING;
    }

    /** Returns the field if it is there and of this kind, and notes a fault if it is of another. */
    private Optional<Node> node(String name, Node.Kind kind) {
        return Optional.ofNullable(byName.get(name))
                .filter(field -> has(name) && faults.require(field, pathOf(name), kind));
    }

    /** Returns the parsed value. It is empty if the field is absent, or after noting why it is wrong. */
    public <T> Optional<T> optional(String name, Function<String, T> parser) {
        return node(name, Node.Kind.SCALAR).flatMap(field -> parsed(field, pathOf(name), parser));
    }

    private <T> Optional<T> parsed(Node field, String place, Function<String, T> parser) {
        try {
            return Optional.of(field.text())
                    .filter(it -> faults.require(field, place, Node.Kind.SCALAR))
                    .map(parser);
        } catch (BadInputException e) {
            faults.add(field, place, String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }

    public <T> Optional<T> required(String name, String example, Function<String, T> parser) {
        if (!has(name)) {
            fault(name, "missing; write, say, " + name + ": " + example);
        }
        return optional(name, parser);
    }

    /** Reads a list of scalars, or a single one. */
    public <T> List<T> values(String name, Function<String, T> parser) {
        return Optional.ofNullable(byName.get(name)).stream()
                .flatMap(field -> field.kind() == Node.Kind.LIST ? field.children().stream() : Stream.of(field))
                .filter(item -> item.kind() != Node.Kind.EMPTY)
                .flatMap(item -> parsed(item, pathOf(name), parser).stream())
                .toList();
    }

    /** Reads a mapping whose keys the user chooses. */
    public <T> Map<String, T> pairs(String name, Function<String, T> parser) {
        Map<String, T> pairs = new TreeMap<>();
        for (Node field : node(name, Node.Kind.MAPPING).map(Node::children).orElse(List.of())) {
            String place = pathOf(name) + "." + Texts.excerpt(field.key());
            if (parsed(field, place, parser)
                    .map(it -> pairs.put(field.key().strip(), it))
                    .isPresent()) {
                faults.add(field, place, "given twice; keep one");
            }
        }
        return pairs;
    }

    /** Reads a list of strings verbatim, keeping empty ones and surrounding spaces. */
    public List<String> exactTexts(String name) {
        return node(name, Node.Kind.LIST).map(Node::children).orElse(List.of()).stream()
                .map(item -> exact(item, pathOf(name)))
                .toList();
    }

    public Map<String, String> exactPairs(String name) {
        Map<String, String> pairs = new TreeMap<>();
        for (Node field : node(name, Node.Kind.MAPPING).map(Node::children).orElse(List.of())) {
            String place = pathOf(name) + "." + Texts.excerpt(field.key());
            if (pairs.put(field.key(), exact(field, place)) != null) {
                faults.add(field, place, "given twice; keep one");
            }
        }
        return pairs;
    }

    private String exact(Node item, String place) {
        String exact = item.exact();
        if (exact == null) {
            faults.add(item, place, "a null is no text; put it in quotes");
            return "";
        }
        return item.kind() == Node.Kind.EMPTY || faults.require(item, place, Node.Kind.SCALAR) ? exact : "";
    }

    public <T> Optional<T> mapping(String name, List<String> keys, Function<Fields, Optional<T>> reader) {
        return node(name, Node.Kind.MAPPING).flatMap(it -> reader.apply(new Fields(it, pathOf(name), keys, faults)));
    }

    public <T> List<T> list(String name, List<String> keys, Function<Fields, Optional<T>> reader) {
        List<Node> items = node(name, Node.Kind.LIST).map(Node::children).orElse(List.of());
        List<T> read = new ArrayList<>();
        for (int i = 0; i < items.size(); i++) {
            String place = pathOf(name) + "[" + i + "]";
            if (items.get(i).kind() != Node.Kind.EMPTY && faults.require(items.get(i), place, Node.Kind.MAPPING)) {
                reader.apply(new Fields(items.get(i), place, keys, faults)).ifPresent(read::add);
            }
        }
        return read;
    }

    /** Throws at once if one of these lists has more items than the limit. */
    public void limit(int maxItems, String... names) {
        for (String name : names) {
            if (byName.containsKey(name) && byName.get(name).children().size() > maxItems) {
                fault(name, "there are over " + maxItems + ", which is the limit");
                faults.throwIfAny();
            }
        }
    }

    /** Builds the mapping's value if all its fields were valid. If {@code maker} refuses, that is recorded as a fault. */
    public <T> Optional<T> build(Supplier<T> maker) {
        try {
            return isSound() ? Optional.of(maker.get()) : Optional.empty();
        } catch (BadInputException e) {
            faults.add(mapping, path, String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }

    /** As {@link #build}, for the whole file. Throws one exception that lists every fault with its position. */
    public <T> T finish(Supplier<T> maker) {
        Optional<T> made = build(maker);
        faults.throwIfAny();
        return made.orElseThrow();
    }

    public void fault(String name, String problem) {
        faults.add(byName.getOrDefault(name, mapping), pathOf(name), problem);
    }

    /** Records a fault for each of these fields that is present, since it would otherwise be silently ignored. */
    public void forbid(String why, String... names) {
        Stream.of(names).filter(this::has).forEach(name -> fault(name, why));
    }

    /** Records a fault for each of these fields that is present but empty, since omitting it would mean "all". */
    public void requireFilled(String... names) {
        Stream.of(names)
                .filter(name -> Optional.ofNullable(byName.get(name))
                        .filter(it -> it.kind() != Node.Kind.SCALAR && it.kind() != Node.Kind.ALIAS)
                        .filter(it -> it.children().stream().allMatch(child -> child.kind() == Node.Kind.EMPTY))
                        .isPresent())
                .forEach(name -> fault(name, "it is empty; fill it in, or remove it"));
    }

    public boolean isSound() {
        return faults.count() == faultsBefore;
    }

    /** Such as {@code rates[2] on line 7}. */
    public String place() {
        return (path.isEmpty() ? "default" : path) + " on line " + mapping.line();
    }

    private String pathOf(String name) {
        return path.isEmpty() ? name : path + "." + name;
    }
}
