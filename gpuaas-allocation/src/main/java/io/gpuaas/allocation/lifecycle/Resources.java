package io.gpuaas.allocation.lifecycle;

import io.gpuaas.model.hardware.MigProfile;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** NVIDIA's and HAMi's extended resources, as kube-state-metrics spells them. */
public final class Resources {
    public static final String PREFIX = "nvidia_com_";
    public static final String GPU = "nvidia_com_gpu";
    public static final String SHARED = "_shared";
    public static final String HAMI_MEMORY = "nvidia_com_gpumem";
    public static final String HAMI_MEMORY_PERCENT = "nvidia_com_gpumem_percentage";
    public static final String HAMI_CORES = "nvidia_com_gpucores";
    public static final Set<String> HAMI = Set.of(HAMI_MEMORY, HAMI_MEMORY_PERCENT, HAMI_CORES);

    private static final String HAMI_PRIORITY = "nvidia_com_priority";
    private static final Pattern MIG =
            Pattern.compile("nvidia_com_mig_(\\d\\d?g)_(\\d{1,4}gb)(_me|_me_all|_gfx)?(_shared)?");

    private Resources() {}

    /** Whether a request for this may be one for a GPU. */
    public static boolean isNvidias(String resource) {
        return resource.startsWith(PREFIX) && !resource.equals(HAMI_PRIORITY);
    }

    /** Whether units of this are cards, MIG instances or replicas of either. */
    public static boolean isDevice(String resource) {
        return resource.equals(GPU)
                || resource.equals(GPU + SHARED)
                || profileOf(resource).isPresent();
    }

    public static Optional<MigProfile> profileOf(String resource) {
        return Optional.of(MIG.matcher(resource))
                .filter(Matcher::matches)
                .map(fields -> MigProfile.of(fields.group(1) + "." + fields.group(2)
                        + Objects.requireNonNullElse(fields.group(3), "").replace('_', '.')));
    }

    /** As Kubernetes spells it, as far as that can be told. */
    public static String spelled(String resource) {
        return "nvidia.com/"
                + resource.substring(PREFIX.length())
                        .replaceFirst("^mig_", "mig-")
                        .replace('_', isDevice(resource) ? '.' : '-');
    }

    public static String unshared(String resource) {
        return resource.endsWith(SHARED) ? resource.substring(0, resource.length() - SHARED.length()) : resource;
    }
}
