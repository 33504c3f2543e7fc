package io.gpuaas.allocation.topology;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/** How close together a set of pods must or should be. */
@Value.Immutable
public abstract class TopologyRequest {
    TopologyRequest() {}

    /** How firm the request is. */
    public enum Kind {
        /** All pods in one domain of the level, or else they wait. */
        REQUIRED,
        /** All pods in one domain of the level if there is room, or else in as narrow a domain as can be. */
        PREFERRED,
        /** Anywhere. The pods fill the smallest gaps first. */
        UNCONSTRAINED
    }

    /** All pods in one domain of the level that this node label names. */
    public static TopologyRequest required(String level) {
        return ImmutableTopologyRequest.builder()
                .kind(Kind.REQUIRED)
                .level(level)
                .build();
    }

    /** All pods in one domain of this level if there is room, or else in a wider one. */
    public static TopologyRequest preferred(String level) {
        return ImmutableTopologyRequest.builder()
                .kind(Kind.PREFERRED)
                .level(level)
                .build();
    }

    /** The pods are placed on nodes, and may be anywhere. */
    public static TopologyRequest unconstrained() {
        return ImmutableTopologyRequest.builder().kind(Kind.UNCONSTRAINED).build();
    }

    /** Reads {@code required=LABEL}, {@code preferred=LABEL} or {@code unconstrained}. A colon or a space may stand for the sign. */
    public static TopologyRequest parse(String text) {
        String[] parts = text.strip().split("[=:\\s]+", 2);
        String kind = parts[0].toLowerCase(Locale.ROOT);
        if (parts.length == 2 && (kind.equals("required") || kind.equals("preferred"))) {
            return kind.equals("required") ? required(parts[1]) : preferred(parts[1]);
        }
        if (kind.equals("unconstrained") && (parts.length == 1 || parts[1].equalsIgnoreCase("true"))) {
            return unconstrained();
        }
        throw new BadInputException("'" + Texts.excerpt(text)
                + "' is no topology request; write required=LABEL, preferred=LABEL or unconstrained");
    }

    /** How firm it is. */
    public abstract Kind kind();

    /** The level's node label. Empty if it is unconstrained. */
    public abstract Optional<String> level();

    /** The level that its pods may not be split across. Empty unless one is required. */
    public Optional<String> requiredLevel() {
        return level().filter(it -> kind() == Kind.REQUIRED);
    }

    /** The annotation that asks Kueue for this, on a pod template. */
    public Map<String, String> annotation() {
        return Map.of(
                "kueue.x-k8s.io/podset-" + kind().name().toLowerCase(Locale.ROOT) + "-topology",
                level().orElse("true"));
    }

    @Value.Check
    void check() {
        level().filter(it -> !it.matches("([a-z0-9][a-z0-9.-]{0,252}/)?[A-Za-z0-9][\\w.-]{0,62}"))
                .ifPresent(it -> {
                    throw new BadInputException(
                            "A topology level is the name of a node label, and '" + Texts.excerpt(it) + "' is none");
                });
    }

    /** As {@link #parse} reads it. */
    @Override
    public String toString() {
        return kind().name().toLowerCase(Locale.ROOT)
                + level().map(it -> "=" + it).orElse("");
    }
}
