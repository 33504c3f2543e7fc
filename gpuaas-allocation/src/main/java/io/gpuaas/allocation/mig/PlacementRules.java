package io.gpuaas.allocation.mig;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigGeometry;
import io.gpuaas.model.hardware.MigPlacement;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.text.Texts;
import java.util.Comparator;
import java.util.List;

/** One model's placement rules. A card's taken memory slices are the bits of an {@code int}. */
record PlacementRules(CardModel model, MigGeometry geometry) {
    /** Larger profiles have fewer possible positions, so they are placed first. */
    Comparator<MigProfile> largestFirst() {
        return Comparator.comparingInt(MigProfile::computeSlices)
                .thenComparingInt(MigProfile::memoryGb)
                .thenComparing(MigProfile::suffix)
                .reversed();
    }

    static PlacementRules of(String name) {
        CardModel model = CardModel.of(name);
        String advice = "Name it as nvidia-smi does, with its memory: NVIDIA A100-SXM4-80GB.";
        MigGeometry geometry = model.migGeometry()
                .orElseThrow(
                        () -> new BadInputException(Texts.excerpt(name) + " has no MIG that gpuaas knows. " + advice));
        return new PlacementRules(model, geometry);
    }

    List<MigProfile> profiles() {
        return geometry.placements().stream().map(MigPlacement::profile).toList();
    }

    MigPlacement placementOf(MigProfile profile) {
        if (!List.of("", "+me", "+me.all", "-me", "+gfx").contains(profile.suffix())) {
            throw new BadInputException(profile + " has no suffix that MIG knows: +me, +me.all, -me or +gfx");
        }
        return geometry.placement(profile)
                .orElseThrow(() ->
                        new BadInputException(Texts.excerpt(model.name()) + " has no profile " + profile + ". It has "
                                + Texts.some(profiles())
                                + "."));
    }

    int bitsOf(MigProfile profile, int start) {
        return bitsOf(placementOf(profile), start);
    }

    static int bitsOf(MigPlacement placement, int start) {
        return ((1 << placement.memorySlices()) - 1) << start;
    }

    /** Whether the profile takes the card's only set of media engines. */
    static boolean takesMedia(MigProfile profile) {
        return profile.suffix().startsWith("+me");
    }

    /** How many more instances fit. Counting free positions is enough, since a profile's positions never overlap. */
    static int room(MigPlacement placement, int taken) {
        return (int) placement.starts().stream()
                .filter(start -> (bitsOf(placement, start) & taken) == 0)
                .count();
    }
}
