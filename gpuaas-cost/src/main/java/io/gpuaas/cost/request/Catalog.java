package io.gpuaas.cost.request;

import io.gpuaas.allocation.limit.TenantLimits;
import io.gpuaas.model.document.Fields;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.text.Texts;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What a platform offers, and to whom: its teams, the images that they may run, its clusters' cards, and its gateway's limits. Immutable. */
public final class Catalog {
    record Team(
            String name,
            String namespace,
            List<String> queues,
            List<String> users,
            Optional<Integer> maxGpus,
            Optional<Duration> maxTime,
            Optional<String> priorityClass,
            int priority) {}

    /** The nodes of one Kueue flavor. If {@code replicas} is over 1, each GPU is a time slice. */
    record Offer(
            String cluster,
            String flavor,
            CardModel model,
            int gpusPerNode,
            Isolation isolation,
            List<MigProfile> profiles,
            int replicas,
            Optional<String> resource,
            Optional<String> runtimeClass,
            Optional<String> pool,
            Optional<String> prometheus) {
        @Override
        public String toString() {
            return flavor + " of " + cluster;
        }
    }

    private final List<Team> teams;
    private final List<Offer> offers;
    private final List<String> images;

    private final Optional<TenantLimits> limits;

    Catalog(List<Team> teams, List<Offer> offers, List<String> images, Optional<TenantLimits> limits) {
        this.teams = List.copyOf(teams);
        this.offers = List.copyOf(offers);
        this.images = images;

        this.limits = limits;
    }

    /** Reads YAML or JSON of at most 2 MiB, and refuses it with every fault, each with its place. */
    public static Catalog read(Path file) {
        return CatalogFile.read(Fields.read(file, CatalogFile.WHAT, CatalogFile.KEYS));
    }

    /** Reads the text of a YAML file, as {@link #read(Path)} does. */
    public static Catalog parse(String yaml) {
        return CatalogFile.read(Fields.parse("catalog", yaml, CatalogFile.WHAT, CatalogFile.KEYS));
    }

    /** The teams' names, in the file's order. */
    public List<String> teams() {
        return teams.stream().map(Team::name).toList();
    }

    /** The names of the clusters that offer cards, in the file's order. */
    public List<String> clusters() {
        return offers.stream().map(Offer::cluster).distinct().toList();
    }

    /** The card models that any cluster offers, each once. */
    public List<CardModel> models() {
        return offers.stream().map(Offer::model).distinct().toList();
    }

    /** The MIG profiles that any cluster offers, each once. */
    public List<MigProfile> profiles() {
        return offers.stream().flatMap(it -> it.profiles().stream()).distinct().toList();
    }

    /** The gateway's limits. Empty if the catalog has none. */
    public Optional<TenantLimits> tenantLimits() {
        return limits;
    }

    Optional<Team> team(String name) {
        return teams.stream().filter(it -> it.name().equals(name)).findFirst();
    }

    List<Offer> offers() {
        return offers;
    }

    List<String> images() {
        return images;
    }

    /** An entry that ends in a star is a prefix. Any other entry is a whole image name, with any tag or digest. */
    boolean allowsImage(String image) {
        return images.stream()
                .anyMatch(it -> it.endsWith("*")
                        ? image.startsWith(it.substring(0, it.length() - 1))
                        : image.startsWith(it) && image.substring(it.length()).matches("([:@][^/]*)?"));
    }

    @Override
    public String toString() {
        return "Catalog of " + Texts.count(teams.size(), "team") + " and " + Texts.some(offers);
    }
}
