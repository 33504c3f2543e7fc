package io.gpuaas.metrics.dialect;

import io.gpuaas.model.value.ValueStyle;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.immutables.value.Value;

/**
 * The schedulers that allocate fractions of cards, and where each records its allocations. Resources use the spelling
 * of kube-state-metrics. Label and annotation keys use that of Kubernetes.
 */
public final class Schedulers {
    /** What a pod gets of a card if it requests no memory. */
    public enum DefaultShare {
        WHOLE_CARD,
        /** The whole card, unless the site has set a default amount that only the scheduler's annotation shows. */
        WHOLE_CARD_OR_SITE_DEFAULT,
        /** One of the equal slots that the node offers for each card. */
        ONE_SLOT
    }

    /** A scheduler whose pods request a number of cards, and memory and cores on each. */
    @Value.Immutable
    @ValueStyle
    public interface VirtualGpus {
        String name();

        /** The resource that counts a pod's cards. */
        String cards();

        /** How many units of that resource it offers for each card by default. */
        int defaultSplit();

        DefaultShare defaultShare();

        /** The resources that size a pod's part of each card, by what they measure. */
        Map<Size, String> sizeResources();

        /** What one unit of the memory resource is, or 0 if each site chooses the unit. */
        long mebibytesPerUnit();

        /** The pod annotation that lists each container's allocation. */
        @Value.Default
        default String grantsKey() {
            return "";
        }

        /** The node annotation that lists the cards. */
        @Value.Default
        default String registerKey() {
            return "";
        }

        /** Matches one card in that list, unless the list is JSON. */
        @Value.Default
        default Pattern registeredCard() {
            return Pattern.compile("(?!)");
        }

        /** Its own metrics of the same allocations. */
        List<GrantSeries> grantSeries();

        /** Other metrics of its own, by which the doctor notices it. */
        List<String> metrics();

        default String memory() {
            return sizeResources().getOrDefault(Size.MEMORY, "");
        }

        default String memoryPercent() {
            return sizeResources().getOrDefault(Size.MEMORY_PERCENT, "");
        }

        default String cores() {
            return sizeResources().getOrDefault(Size.CORES_PERCENT, "");
        }

        default List<String> sizes() {
            return List.copyOf(sizeResources().values());
        }
    }

    public enum Size {
        MEMORY,
        MEMORY_PERCENT,
        CORES_PERCENT
    }

    /** The metrics of allocated bytes and allocated percent of cores, and the names of their labels. */
    public record GrantSeries(
            String memory, String cores, String namespace, String pod, String container, String card) {}

    /**
     * A scheduler whose pods ask for a fraction by annotation, while a reservation pod requests the card for them.
     *
     * @param shareKey the fraction of each card
     * @param grantedKey the sum of the fractions on all the pod's cards
     * @param memoryKey the MiB on each card
     * @param migKey names a MIG instance that is created for the pod
     * @param groupLabel has one value per shared card, set on its pods and on its reservation pod
     * @param reservedCardKey the card's UUID, on a reservation pod
     * @param tenantLabels the labels that name who pays
     */
    public record Fractions(
            String name,
            String shareKey,
            String grantedKey,
            String memoryKey,
            String cardsKey,
            String migKey,
            String groupLabel,
            String reservedCardKey,
            List<String> reservationNamespaces,
            List<String> reservationPrefixes,
            List<String> tenantLabels) {
        /** Any one of these annotations gives a pod a fraction of a card. */
        public List<String> sizeKeys() {
            return List.of(shareKey, grantedKey, memoryKey, migKey);
        }

        public List<String> podAnnotations() {
            return List.of(shareKey, grantedKey, memoryKey, migKey, cardsKey, reservedCardKey);
        }

        /** The namespace is configurable, so the pod's name counts too, unless a tenant seems to have chosen it. */
        public boolean isReservation(String namespace, String pod) {
            return reservationNamespaces.contains(namespace)
                    || (hasReservationsName(pod)
                            && (GENERATED_NAME.matcher(pod).matches()
                                    || SCHEDULERS_NAMESPACE.matcher(namespace).find()));
        }

        public boolean hasReservationsName(String pod) {
            for (String prefix : reservationPrefixes) {
                if (pod.startsWith(prefix)) {
                    return true;
                }
            }
            return false;
        }
    }

    /**
     * How to detect an installed scheduler, and the keys that kube-state-metrics must expose for it.
     *
     * @param resources the resources unique to this scheduler
     * @param metrics the metrics that this scheduler exports
     */
    public record Product(
            String name,
            List<String> podLabels,
            List<String> podAnnotations,
            List<String> nodeAnnotations,
            Optional<Reservations> reservations,
            List<String> resources,
            List<String> metrics) {}

    /** The default namespace and name prefix of one product's reservation pods. */
    public record Reservations(String namespace, String prefix) {
        /** Run:ai has also used KAI's pod names, so a known namespace takes precedence over the prefix. */
        public boolean includes(String podNamespace, String pod) {
            return KAI.reservationNamespaces().contains(podNamespace)
                    ? podNamespace.equals(namespace)
                    : pod.startsWith(prefix);
        }
    }

    private static final Pattern GENERATED_NAME = Pattern.compile(".*-[a-z0-9]{5,}");
    private static final Pattern SCHEDULERS_NAMESPACE = Pattern.compile("reserv|kai|runai");

    private static final Reservations KAI_RESERVATIONS =
            new Reservations("kai-resource-reservation", "gpu-reservation-");
    private static final Reservations RUNAI_RESERVATIONS = new Reservations("runai-reservation", "runai-reservation-");
    private static final String KAI_TENANT = "kai.scheduler/queue";
    private static final String RUNAI_TENANT = "project";

    public static final VirtualGpus HAMI = ImmutableVirtualGpus.builder()
            .name("HAMi")
            .cards(GpuResources.GPU)
            .defaultSplit(10)
            .defaultShare(DefaultShare.WHOLE_CARD_OR_SITE_DEFAULT)
            .putSizeResources(Size.MEMORY, "nvidia_com_gpumem")
            .putSizeResources(Size.MEMORY_PERCENT, "nvidia_com_gpumem_percentage")
            .putSizeResources(Size.CORES_PERCENT, "nvidia_com_gpucores")
            .mebibytesPerUnit(1)
            .grantsKey("hami.io/vgpu-devices-allocated")
            .registerKey("hami.io/node-nvidia-register")
            .registeredCard(Pattern.compile("(?<id>[^,]+),\\d+,(?<memory>\\d{1,12}),\\d+,(?<model>[^,]*)(?:,.*)?"))
            .addGrantSeries(new GrantSeries(
                    "hami_vgpu_memory_allocated_bytes",
                    "hami_vgpu_core_allocated_ratio",
                    "namespace",
                    "pod",
                    "container_index",
                    "device_uuid"))
            .addGrantSeries(new GrantSeries(
                    "vGPUMemoryAllocated",
                    "vGPUCoreAllocated",
                    "podnamespace",
                    "podname",
                    "containeridx",
                    "deviceuuid"))
            .addMetrics("hami_gpu_memory_limit_bytes", "GPUDeviceMemoryLimit")
            .build();

    public static final VirtualGpus VOLCANO = ImmutableVirtualGpus.builder()
            .name("Volcano")
            .cards("volcano_sh_vgpu_number")
            .defaultSplit(10)
            .defaultShare(DefaultShare.WHOLE_CARD)
            .putSizeResources(Size.MEMORY, "volcano_sh_vgpu_memory")
            .putSizeResources(Size.MEMORY_PERCENT, "volcano_sh_vgpu_memory_percentage")
            .putSizeResources(Size.CORES_PERCENT, "volcano_sh_vgpu_cores")
            .mebibytesPerUnit(0)
            .grantsKey("volcano.sh/vgpu-ids-new")
            .registerKey("volcano.sh/node-vgpu-register")
            .registeredCard(Pattern.compile("(?<id>[^,]+),\\d+,(?<memory>\\d{1,12}),(?<model>[^,]*)(?:,.*)?"))
            .addMetrics(
                    "volcano_vgpu_device_memory_limit",
                    "volcano_vgpu_device_allocated_memory",
                    "volcano_vgpu_device_shared_number")
            .build();

    public static final List<VirtualGpus> VIRTUAL_GPUS = List.of(HAMI, VOLCANO);

    /** KAI is the open-source version of Run:ai's scheduler, and uses the same keys. */
    public static final Fractions KAI = new Fractions(
            "KAI Scheduler or Run:ai",
            "gpu-fraction",
            "runai-allocated-gpus",
            "gpu-memory",
            "gpu-fraction-num-devices",
            "runai-mig-device",
            "runai-gpu-group",
            "run.ai/reserve_for_gpu_index",
            List.of(KAI_RESERVATIONS.namespace(), RUNAI_RESERVATIONS.namespace()),
            List.of(KAI_RESERVATIONS.prefix(), RUNAI_RESERVATIONS.prefix()),
            List.of(KAI_TENANT, RUNAI_TENANT));

    public static final List<Fractions> FRACTIONS = List.of(KAI);

    public static final List<String> POD_ANNOTATIONS = Stream.concat(
                    FRACTIONS.stream().flatMap(it -> it.podAnnotations().stream()),
                    keys(VIRTUAL_GPUS.stream().map(VirtualGpus::grantsKey)).stream())
            .toList();

    public static final List<String> NODE_ANNOTATIONS =
            keys(VIRTUAL_GPUS.stream().map(VirtualGpus::registerKey));

    public static final List<Product> PRODUCTS = Stream.concat(
                    Stream.of(
                            withFractions(
                                    "KAI",
                                    KAI_RESERVATIONS,
                                    KAI_TENANT,
                                    List.of(),
                                    List.of(
                                            "kai_queue_allocated_gpus",
                                            "kai_queue_deserved_gpus",
                                            "kai_queue_fair_share_gpu")),
                            withFractions(
                                    "Run:ai",
                                    RUNAI_RESERVATIONS,
                                    RUNAI_TENANT,
                                    List.of(KAI.grantedKey(), KAI.migKey()),
                                    List.of("runai_allocated_gpu_count_per_gpu", "runai_gpu_count_per_node"))),
                    // The doctor lists them from the last to the first.
                    IntStream.iterate(VIRTUAL_GPUS.size() - 1, i -> i >= 0, i -> i - 1)
                            .mapToObj(i -> withVirtualGpus(VIRTUAL_GPUS.get(i))))
            .toList();

    private Schedulers() {}

    private static List<String> keys(Stream<String> keys) {
        return keys.filter(key -> !key.isEmpty()).toList();
    }

    private static Product withFractions(
            String name,
            Reservations reservations,
            String tenantLabel,
            List<String> ownAnnotations,
            List<String> metrics) {
        return new Product(
                name,
                // A pod on several cards has a key for each. Before 2.20, kube-state-metrics takes the * literally.
                List.of(KAI.groupLabel(), KAI.groupLabel() + "/*", tenantLabel),
                Stream.of(
                                List.of(KAI.shareKey(), KAI.memoryKey(), KAI.cardsKey()),
                                ownAnnotations,
                                List.of(KAI.reservedCardKey()))
                        .flatMap(List::stream)
                        .toList(),
                List.of(),
                Optional.of(reservations),
                List.of(),
                metrics);
    }

    private static Product withVirtualGpus(VirtualGpus scheduler) {
        return new Product(
                scheduler.name(),
                List.of(),
                keys(Stream.of(scheduler.grantsKey())),
                keys(Stream.of(scheduler.registerKey())),
                Optional.empty(),
                Stream.concat(Stream.of(scheduler.cards()), scheduler.sizes().stream())
                        .filter(resource -> !resource.equals(GpuResources.GPU))
                        .toList(),
                Stream.concat(
                                scheduler.metrics().stream(),
                                scheduler.grantSeries().stream().map(GrantSeries::memory))
                        .toList());
    }

    /** Whether a pod only reserves a card for other pods. */
    public static boolean isReservation(String namespace, String pod) {
        return mayBeReservation(namespace, pod) && FRACTIONS.stream().anyMatch(it -> it.isReservation(namespace, pod));
    }

    /** False for nearly all pods, whatever their labels. It is asked of each pod, so it uses no stream. */
    public static boolean mayBeReservation(String namespace, String pod) {
        for (Fractions scheduler : FRACTIONS) {
            if (scheduler.reservationNamespaces().contains(namespace) || scheduler.hasReservationsName(pod)) {
                return true;
            }
        }
        return false;
    }
}
