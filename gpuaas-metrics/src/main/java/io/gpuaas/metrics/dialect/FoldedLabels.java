package io.gpuaas.metrics.dialect;

import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.label.Labels;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Spells the labels of a store that may return them in any case. Names and values that gpuaas knows get the exporters' own
 * spelling, and all others are in lower case.
 */
public final class FoldedLabels {
    private static final Map<String, String> NAMES = byLowerCase(
            "UUID", "Hostname", DcgmDialect.MODEL_LABEL, DcgmDialect.INSTANCE_LABEL, DcgmDialect.PROFILE_LABEL);

    private static final Set<String> WITH_KEYWORDS =
            Set.of("phase", "condition", "reason", "restart_policy", "created_by_kind", "owner_kind", "le");
    private static final Map<String, String> KEYWORDS = byLowerCase(
            "Pending",
            "Running",
            "Succeeded",
            "Failed",
            "Unknown",
            "Ready",
            "Always",
            "DaemonSet",
            "Job",
            "PyTorchJob",
            "TFJob",
            "MPIJob",
            "Evicted",
            "Preempting",
            "PreemptionByScheduler",
            "+Inf");

    /** A card's id or maker, also within a scheduler's annotation. */
    private static final Pattern CARD_ID =
            Pattern.compile("\\b(gpu|mig)(?=-\\p{XDigit}{8}-\\p{XDigit}{4}-)|(?<=,)nvidia(?=,)");

    private static final Pattern PROFILE = Pattern.compile("(?<=MIG[- ])\\d.*?GB");

    private FoldedLabels() {}

    private static Map<String, String> byLowerCase(String... spellings) {
        return Stream.of(spellings).collect(Collectors.toUnmodifiableMap(it -> it.toLowerCase(Locale.ROOT), it -> it));
    }

    /** The series is of {@code metric}, as gpuaas spells that. */
    public static Labels restore(String metric, Labels series) {
        Map<String, String> restored = new TreeMap<>();
        series.asMap().forEach((name, value) -> {
            String lower = name.toLowerCase(Locale.ROOT);
            restored.put(
                    lower.startsWith("dcgm_fi_") ? name.toUpperCase(Locale.ROOT) : NAMES.getOrDefault(lower, lower),
                    lower.equals(Selector.NAME_LABEL) ? metric : valueOf(lower, value.toLowerCase(Locale.ROOT)));
        });
        return Labels.of(restored);
    }

    private static String valueOf(String name, String value) {
        if (name.equals("modelname") || name.endsWith("gpu_product")) {
            return PROFILE.matcher(value.toUpperCase(Locale.ROOT))
                    .replaceAll(it -> Matcher.quoteReplacement(it.group().toLowerCase(Locale.ROOT)));
        }
        if (name.endsWith("uuid") && value.matches("(?s)(gpu|mig)-.*")) {
            return value.substring(0, 3).toUpperCase(Locale.ROOT) + value.substring(3);
        }
        if (WITH_KEYWORDS.contains(name)) {
            return KEYWORDS.getOrDefault(value, value);
        }
        return name.startsWith("annotation_")
                ? CARD_ID.matcher(value).replaceAll(it -> it.group().toUpperCase(Locale.ROOT))
                : value;
    }
}
