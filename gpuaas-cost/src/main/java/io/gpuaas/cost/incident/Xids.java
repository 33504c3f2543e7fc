package io.gpuaas.cost.incident;

import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** What each XID means. */
final class Xids {
    /** Those that only follow another, or only inform. */
    private static final Set<Integer> HARMLESS = Set.of(43, 45, 63, 92, 121, 137, 157);

    private Xids() {}

    /** Empty for one that is no incident by itself. */
    static Optional<Incident.Kind> kindOf(int code, String text) {
        String words = text.toLowerCase(Locale.ROOT);
        Incident.Kind kind = switch (code) {
            case 79 -> Incident.Kind.OFF_THE_BUS;
            case 54 -> Incident.Kind.POWER;
            case 48, 64, 95, 140, 171, 172 -> Incident.Kind.MEMORY_FAILURE;
            case 74, 136, 144, 145, 149, 155 -> Incident.Kind.NVLINK;
            case 46, 62, 109, 110, 119, 120, 143, 156, 158 -> Incident.Kind.FIRMWARE;
            case 154 -> Incident.Kind.RECOVERY_NEEDED;
            case 94 -> Incident.Kind.CONTAINED_MEMORY_ERROR;
            case 8, 13, 31, 32, 68, 69 -> Incident.Kind.APPLICATION;
            default -> Incident.Kind.UNKNOWN_XID;
        };
        boolean isOver = (kind == Incident.Kind.NVLINK && words.contains("nonfatal"))
                || (code == 154 && words.contains("to 0x0 "));
        return Optional.of(kind).filter(it -> !isOver && !HARMLESS.contains(code));
    }
}
