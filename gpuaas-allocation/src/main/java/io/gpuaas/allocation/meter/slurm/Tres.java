package io.gpuaas.allocation.meter.slurm;

import io.gpuaas.allocation.meter.lifecycle.DeviceUnit;
import io.gpuaas.allocation.meter.lifecycle.GpuDemand;
import io.gpuaas.allocation.meter.lifecycle.SiteResources;
import io.gpuaas.allocation.meter.lifecycle.UnsizedResource;
import io.gpuaas.metrics.dialect.JobDetails;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.text.Texts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the GPUs in a job's AllocTRES, such as {@code cpu=8,gres/gpu:a100=2,gres/gpu=2}. */
public final class Tres {
    private static final String GPU = "gres/gpu";
    private static final Pattern CPU = Pattern.compile("(?i)(?:^|,) *cpu=(\\d{1,9}(?:\\.\\d{1,9})?)(K?)");
    private static final Pattern MEMORY = Pattern.compile("(?i)(?:^|,) *mem=(\\d{1,15}(?:\\.\\d{1,9})?)([KMGTP]?)");
    private static final int MAX_GPUS = 100_000;

    /** Shards and MPS each count parts of a card, and every node sets its own total. */
    private static final List<String> KNOWN = List.of(GPU, "gres/shard", "gres/mps");

    private final SiteResources site;
    private final List<String> nodes;
    private final Map<String, String> entries = new LinkedHashMap<>();
    private final List<DeviceUnit> units = new ArrayList<>();
    private final List<UnsizedResource> unsized = new ArrayList<>();

    private Tres(SiteResources site, List<String> nodes) {
        this.site = site;
        this.nodes = nodes;
    }

    /** Slurm gives each node of a job the same number of shards, so they can be sized per node if the resource map varies. */
    public static GpuDemand demandOf(String text, SiteResources site, List<String> nodes) {
        Tres tres = new Tres(site, nodes.isEmpty() ? List.of("") : nodes);
        for (String entry : text.toLowerCase(Locale.ROOT).split(",", -1)) {
            int equals = entry.lastIndexOf('=');
            if (equals < 0) {
                throw new BadInputException(
                        "'" + Texts.excerpt(text) + "' is cut short, or no list such as cpu=8,gres/gpu=2");
            }
            tres.entries.put(
                    entry.substring(0, equals).strip(),
                    entry.substring(equals + 1).strip());
        }
        Stream<String> others = tres.entries.keySet().stream()
                .map(key -> key.replaceFirst(":.*", ""))
                .filter(tres::isOtherGpu);
        Stream.concat(KNOWN.stream(), others).distinct().forEach(name -> tres.add(name, text));
        return GpuDemand.ofDevices(tres.units, tres.unsized);
    }

    /** {@code gres/gpumem} and {@code gres/gpuutil} are what a job used, not what it was given. */
    private boolean isOtherGpu(String name) {
        return isOfCards(name)
                || nodes.stream().anyMatch(node -> site.meaningOf(name, node).isPresent())
                || (name.matches("gres/.*(gpu|mig).*") && !name.matches("gres/gpu_?(mem|util).*"));
    }

    private boolean isOfCards(String name) {
        return name.equals(GPU)
                || (name.startsWith("gres/")
                        && site.dialects().ofResource(SiteResources.keyOf(name)).isPresent());
    }

    /** The typed entries describe the same devices as the untyped one. */
    private void add(String name, String text) {
        int typed = 0;
        for (Map.Entry<String, String> entry : entries.entrySet()) {
            if (entry.getKey().startsWith(name + ":")) {
                int count = count(entry.getValue(), typed);
                typed += count;
                add(name, entry.getKey().substring(name.length() + 1), count);
            }
        }
        int total = count(entries.getOrDefault(name, "0"), 0);
        if (total > 0 && typed > total) {
            throw new BadInputException("'" + Texts.excerpt(text) + "' has more GPUs by type than in all");
        }
        add(name, "", Math.max(0, total - typed));
    }

    private void add(String name, String type, int count) {
        if (count == 0) {
            return;
        }
        Map<List<?>, List<String>> alike = new LinkedHashMap<>();
        for (String node : nodes) {
            List<?> meanings = List.of(site.meaningOf(name + ":" + type, node), site.meaningOf(name, node));
            alike.computeIfAbsent(meanings, key -> new ArrayList<>()).add(node);
        }
        if (count % nodes.size() == 0) {
            int each = count / nodes.size();
            alike.values().forEach(some -> add(name, type, each * some.size(), some.get(0), some.size()));
        } else if (alike.size() == 1) {
            add(name, type, count, nodes.get(0), 1);
        } else {
            throw new BadInputException("the resource map gives " + name + " several meanings on its nodes, and its "
                    + count + " do not divide among them");
        }
    }

    private void add(String name, String type, int count, String node, int nodeCount) {
        Optional<SiteResources.Meaning> ofType =
                type.isEmpty() ? Optional.empty() : site.meaningOf(name + ":" + type, node);
        Optional<SiteResources.Meaning> meaning =
                ofType.or(() -> site.meaningOf(name, node).filter(it -> type.isEmpty() || !name.equals(GPU)));
        // The type of a shard or MPS part is the type of its GPU.
        Optional<DeviceUnit> device = type.isEmpty()
                ? Optional.of(DeviceUnit.ofAnyCard(null, Share.WHOLE))
                : GresType.partitionOf(type, site.dialects()).or(() -> GresType.unitOf(type));
        if (meaning.filter(it -> !it.isGpu()).isPresent()) {
            return;
        }
        if (meaning.filter(it -> it.perDevice() > 0).isPresent() && (ofType.isPresent() || device.isPresent())) {
            Optional<CardModel> model = meaning.get().model().or(() -> device.flatMap(DeviceUnit::model));
            MigProfile profile =
                    (ofType.isPresent() && name.equals(GPU)) || meaning.get().profile() != null
                            ? meaning.get().profile()
                            : device.map(DeviceUnit::profile).orElse(null);
            for (int i = 0; i < nodeCount; i++) {
                units.addAll(
                        DeviceUnit.covering(count / nodeCount, meaning.get().perDevice(), model, profile));
            }
        } else if (isOfCards(name) && device.isPresent()) {
            units.addAll(Collections.nCopies(count, device.get()));
        } else if (isOfCards(name)) {
            unsized.add(UnsizedResource.of(name + ":" + Texts.excerpt(type), UnsizedResource.Kind.DEVICE));
        } else {
            unsized.add(new UnsizedResource(name, UnsizedResource.Kind.PART, count));
        }
    }

    private static int count(String text, int already) {
        if (!text.matches("\\d{1,6}") || already + Integer.parseInt(text) > MAX_GPUS) {
            throw new BadInputException("'" + Texts.excerpt(text) + "' is no count of GPUs from 0 to " + MAX_GPUS);
        }
        return Integer.parseInt(text);
    }

    /** The job's cores and memory as labels, if its text has either. Memory with no suffix is in MiB. */
    static Labels requestsOf(String text) {
        Matcher cpu = CPU.matcher(text);
        Matcher memory = MEMORY.matcher(text);
        double cores =
                cpu.find() ? Double.parseDouble(cpu.group(1)) * (cpu.group(2).isEmpty() ? 1 : 1024) : 0;
        double bytes = memory.find()
                ? Double.parseDouble(memory.group(1))
                        * Math.pow(
                                1024,
                                memory.group(2).isEmpty()
                                        ? 2
                                        : 1 + "KMGTP".indexOf(memory.group(2).toUpperCase(Locale.ROOT)))
                : 0;
        return cores + bytes > 0 ? JobDetails.ofRequests(cores, bytes) : Labels.of();
    }
}
