package io.gpuaas.cost.incident;

import io.gpuaas.cost.policy.Credit;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** One fault of one card or job, with all the log lines that report it. */
@Value.Immutable
public abstract class Incident implements JsonResult {
    Incident() {}

    /** What went wrong. Those of cards follow NVIDIA's catalogue of XIDs. */
    public enum Kind {
        /** The driver lost the card: XID 79, or the same message with no XID. */
        OFF_THE_BUS,
        /** The card's auxiliary power is not connected: XID 54. */
        POWER,
        /** A memory error that was not corrected or contained, such as XID 48 or 95. */
        MEMORY_FAILURE,
        /** A fatal error on one of the card's NVLinks, such as XID 74. */
        NVLINK,
        /** The card's firmware failed or stopped answering, such as XID 119. */
        FIRMWARE,
        /** A switch between the cards reported a fault. No cost is worked out for it. */
        NVSWITCH,
        /** The driver asks for a reset or a reboot, and no line says why. */
        RECOVERY_NEEDED,
        /** The card is healthy again once the application restarts. */
        CONTAINED_MEMORY_ERROR,
        /** The program is the likely cause, such as XID 13 or 31. */
        APPLICATION,
        /** An XID that gpuaas does not know. It does not count as a fault of hardware. */
        UNKNOWN_XID,
        /** A collective operation timed out. */
        HANG,
        /** NCCL warned of the network, and nothing timed out. */
        NETWORK;

        /** Whether a card or a switch is at fault, and not the work on it. */
        public boolean isHardware() {
            return switch (this) {
                case OFF_THE_BUS,
                        POWER,
                        MEMORY_FAILURE,
                        NVLINK,
                        FIRMWARE,
                        NVSWITCH,
                        RECOVERY_NEEDED,
                        CONTAINED_MEMORY_ERROR -> true;
                case APPLICATION, UNKNOWN_XID, HANG, NETWORK -> false;
            };
        }
    }

    /** What went wrong, and so whether hardware is at fault. */
    public abstract Kind kind();

    /** A card's UUID, a host and a bus id, or a job. */
    public abstract String subject();

    /** When the fault began. For a hang, that is the start of the operation that timed out. */
    public abstract Instant time();

    /** The number of log lines that report it. */
    public abstract int lines();

    /** What the lines say, and where the first is. */
    public abstract String evidence();

    /** The allocated time that it wasted. Empty if the ledger lacks its subject, or the log lines show no loss. */
    public abstract Optional<GpuTime> gpuTime();

    /** What the wasted time cost. Empty where that time is not known. */
    public abstract Optional<Money> cost();

    /** Credits to add to a cost policy. They are proposed only for hardware faults. */
    public abstract List<Credit> credits();

    @Override
    public String toString() {
        return SafeText.printable(kind() + " of " + subject()) + " at " + time()
                + cost().map(it -> ", " + it).orElse("");
    }
}
