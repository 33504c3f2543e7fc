package io.gpuaas.allocation.topology;

import io.gpuaas.model.finding.BadInputException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The matrix of {@code nvidia-smi topo -m}: which cards NVLink joins, and the NUMA node of each. */
final class CardLinks {
    private static final Pattern CARD = Pattern.compile("GPU\\d{1,3}");
    private static final Pattern CPUS = Pattern.compile("\\d{1,5}(-\\d{1,5})?(,\\d{1,5}(-\\d{1,5})?){0,64}");

    /** For each card, a bit for each card that it has NVLink to. */
    private final List<Integer> neighbours = new ArrayList<>();

    /** For each NUMA node, a bit for each of its cards. */
    private final Map<String, Integer> cardsByNode = new TreeMap<>();

    private final Map<String, Integer> cpusByNode = new HashMap<>();
    private boolean isNumaKnown = true;

    private CardLinks() {}

    /** Tabs may have become spaces, and the headings are underlined with a terminal's codes. */
    static HostLayout parse(String text) {
        List<List<String>> rows = text.toUpperCase(Locale.ROOT)
                .replaceAll("\\e?\\[\\d*M", "")
                .lines()
                .map(line -> List.of(line.strip().split("\\s+", -1)))
                .filter(row -> CARD.matcher(row.get(0)).matches())
                .toList();
        int devices = rows.isEmpty() ? -1 : rows.get(0).indexOf("CPU");
        int cards = rows.size() - 1;
        if (devices < 1
                || cards != rows.get(0).stream().filter(CARD.asMatchPredicate()).count()) {
            throw new BadInputException(
                    "this is neither a NodeResourceTopology nor the whole matrix that nvidia-smi topo -m prints");
        }
        if (cards > HostLayout.MAX_PARTS) {
            throw new BadInputException("the limit is " + HostLayout.MAX_PARTS + " cards");
        }
        CardLinks links = new CardLinks();
        if (cards > 1
                && rows.get(cards).size() < rows.get(cards - 1).size()
                && !text.stripTrailing().toUpperCase(Locale.ROOT).contains("LEGEND")) {
            throw new BadInputException("the row of " + rows.get(cards).get(0) + " is cut short");
        }
        rows.subList(1, rows.size()).forEach(row -> links.add(row, cards, devices));
        List<NumaNode> nodes = links.cardsByNode.entrySet().stream()
                .filter(it -> links.isNumaKnown)
                .map(it -> {
                    int gpus = Integer.bitCount(it.getValue());
                    int cpus = links.cpusByNode.getOrDefault(it.getKey(), 0);
                    return new NumaNode(it.getKey(), gpus, gpus, cpus, cpus, cpus);
                })
                .toList();
        return new HostLayout(nodes, false, Optional.of(links), Optional.empty());
    }

    private void add(List<String> row, int cards, int devices) {
        if (row.size() <= devices) {
            throw new BadInputException("the row of " + row.get(0) + " is cut short");
        }
        int card = neighbours.size();
        neighbours.add(IntStream.range(0, cards)
                .filter(other -> row.get(1 + other).matches("NV\\d+"))
                .map(other -> 1 << other)
                .sum());
        String cpus = row.size() > devices + 1 ? row.get(devices + 1) : "";
        String numa = row.size() > devices + 2 ? row.get(devices + 2) : "N/A";
        // A card that is near several NUMA nodes, as in many VMs, is on none that is known.
        // A job that may use none of its CPUs sees that column blank, and the NUMA node then comes first.
        isNumaKnown &= CPUS.matcher(cpus).matches() && !cpus.matches("\\d+") && numa.matches("\\d+|N/A");
        if (isNumaKnown) {
            String node = numa.equals("N/A") ? "the NUMA node of CPUs " + cpus : "NUMA node " + numa;
            cardsByNode.merge(node, 1 << card, Integer::sum);
            cpusByNode.put(
                    node,
                    Stream.of(cpus.split(",", -1))
                            .map(range -> range.split("-", -1))
                            .mapToInt(ends -> Integer.parseInt(ends[ends.length - 1]) - Integer.parseInt(ends[0]) + 1)
                            .sum());
        }
    }

    int cards() {
        return neighbours.size();
    }

    /** Whether so many cards all have NVLink to each other. */
    boolean joins(int cards, boolean onOneNumaNode) {
        return (onOneNumaNode && isNumaKnown)
                ? cardsByNode.values().stream().anyMatch(own -> hasClique(own, cards))
                : hasClique((1 << neighbours.size()) - 1, cards);
    }

    private boolean hasClique(int candidates, int size) {
        if (size == 0 || Integer.bitCount(candidates) < size) {
            return size == 0;
        }
        int first = Integer.numberOfTrailingZeros(candidates);
        int rest = candidates & ~(1 << first);
        return hasClique(rest & neighbours.get(first), size - 1) || hasClique(rest, size);
    }
}
