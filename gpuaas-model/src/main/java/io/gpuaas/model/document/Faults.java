package io.gpuaas.model.document;

import io.gpuaas.model.finding.BadInputException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** Collects all errors in a file, so that its author can fix them at once. */
final class Faults {
    private static final int MAX_SHOWN = 1000;

    private record Fault(int line, int column, String text) {}

    private final String file;
    private final List<Fault> faults = new ArrayList<>();
    private int count;

    Faults(String file) {
        this.file = file;
    }

    void add(Node node, String path, String problem) {
        if (++count <= MAX_SHOWN) {
            faults.add(new Fault(node.line(), node.column(), (path.isEmpty() ? "" : path + ": ") + problem));
        }
    }

    /** Returns whether the node is of this kind, and notes a fault if not. */
    boolean require(Node node, String path, Node.Kind kind) {
        if (node.kind() != kind) {
            add(node, path, "must be " + kind.description + ", but is " + node.kind().description);
        }
        return node.kind() == kind;
    }

    int count() {
        return count;
    }

    void throwIfAny() {
        if (!faults.isEmpty()) {
            throw new BadInputException(faults.stream()
                    .sorted(Comparator.comparingInt(Fault::line).thenComparingInt(Fault::column))
                    .map(it -> file + ":" + it.line() + ":" + it.column() + ": " + it.text())
                    .collect(Collectors.joining(
                            "\n", "", count > MAX_SHOWN ? "\nand " + (count - MAX_SHOWN) + " more" : "")));
        }
    }
}
