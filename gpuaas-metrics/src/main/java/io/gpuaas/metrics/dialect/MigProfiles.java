package io.gpuaas.metrics.dialect;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigGeometry;
import io.gpuaas.model.hardware.MigPlacement;
import io.gpuaas.model.hardware.MigProfile;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Matches MIG profiles and models, as drivers and sites spell them, to those of the catalog. */
public final class MigProfiles {
    /** Finds the card family within a site's own name for a card, such as {@code a100l} or {@code nvidia_a100}. */
    private static final Pattern FAMILY =
            Pattern.compile("(?<![a-z])(?:nvidia)?(g?[abh][1-8]00|a30|h20|rtx_?pro_?6000)(?!\\d)");

    /** The suffixes that distinguish a family's models by memory size. */
    private static final List<String> MEMORY_SUFFIXES = List.of("", "40gb", "80gb", "nvl", "96gb", "144gb");

    private static final String PARTITION = "+part";

    private MigProfiles() {}

    /** Empty if the text is not a profile, such as DCGM's {@code <<<NULL>>>}. */
    public static Optional<MigProfile> parse(String name) {
        try {
            return Optional.of(MigProfile.of(name));
        } catch (BadInputException e) {
            return Optional.empty();
        }
    }

    /** A placeholder for a profile whose memory is unknown, such as Slurm's {@code a100_1g}. */
    public static MigProfile ofSlices(int computeSlices) {
        return MigProfile.of(computeSlices + "g.0gb");
    }

    public static boolean lacksMemory(MigProfile profile) {
        return profile.memoryGb() == 0;
    }

    /** Another maker's equal partitions are metered as MIG instances, under this placeholder. No ledger keeps it. */
    public static MigProfile ofPartition(int perCard) {
        return MigProfile.of(perCard + "g.0gb" + PARTITION);
    }

    public static boolean isPartition(@Nullable MigProfile profile) {
        return profile != null && profile.suffix().equals(PARTITION);
    }

    /** The model's MIG geometry, or else the geometries of its family. Empty if neither is known. */
    public static List<MigGeometry> geometriesOf(Optional<CardModel> model) {
        Matcher family = FAMILY.matcher(model.map(CardModel::name).orElse("").toLowerCase(Locale.ROOT));
        return model.flatMap(CardModel::migGeometry)
                .map(List::of)
                .orElseGet(() -> !family.find()
                        ? List.of()
                        : MEMORY_SUFFIXES.stream()
                                .flatMap(suffix -> CardModel.of(family.group(1) + suffix).migGeometry().stream())
                                .distinct()
                                .toList());
    }

    /**
     * The profile's name in NVIDIA's MIG guide. Drivers derive the name from an instance's memory, and some versions
     * are a gigabyte off, as in {@code 7g.79gb}. A profile that matches none of the model's is returned unchanged.
     */
    public static MigProfile canonical(Optional<CardModel> model, MigProfile profile) {
        if (isPartition(profile)) {
            return profile;
        }
        List<MigGeometry> own = geometriesOf(model);
        List<Integer> sizes = (own.isEmpty() ? MigGeometry.known() : own)
                .stream()
                        .flatMap(geometry -> geometry.placements().stream())
                        .map(MigPlacement::profile)
                        .filter(it -> it.computeSlices() == profile.computeSlices())
                        .map(MigProfile::memoryGb)
                        .distinct()
                        .toList();
        int given = profile.memoryGb();
        return (lacksMemory(profile) && sizes.size() == 1 ? sizes.stream() : Stream.of(given, given + 1, given - 1))
                .filter(sizes::contains)
                .findFirst()
                .map(size -> MigProfile.of(profile.computeSlices() + "g." + size + "gb" + profile.suffix()))
                .orElse(profile);
    }
}
