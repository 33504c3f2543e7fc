package io.gpuaas.cost.incident;

import io.gpuaas.cost.policy.Credit;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.quantity.Money;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** All that one fault made one card or one job say. */
@Value.Immutable
public abstract class Incident {
    Incident() {}

    /** What went wrong. Those of cards follow NVIDIA's catalogue of XIDs. */
    public enum Kind {
        OFF_THE_BUS,
        POWER,
        MEMORY_FAILURE,
        NVLINK,
        FIRMWARE,
        NVSWITCH,
        /** The driver asks for a reset or a reboot, and no line says why. */
        RECOVERY_NEEDED,
        /** The card is sound again once the application restarts. */
        CONTAINED_MEMORY_ERROR,
        APPLICATION,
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

    public abstract Kind kind();

    /** A card's UUID, a host and a bus id, or a job. */
    public abstract String subject();

    /** For a hang, when the operation began that never ended. */
    public abstract Instant time();

    /** How many lines it stands for. */
    public abstract int lines();

    /** What the lines say, and where the first is. */
    public abstract String evidence();

    /** The held time that it wasted. Empty where the ledger lacks its subject, or the lines show no loss. */
    public abstract Optional<BigDecimal> gpuHours();

    public abstract Optional<Money> cost();

    /** Proposed for a cost policy, where hardware is at fault. */
    public abstract List<Credit> credits();

    @Override
    public String toString() {
        return Texts.printable(kind() + " of " + subject()) + " at " + time()
                + cost().map(it -> ", " + it).orElse("");
    }
}
