package io.gpuaas.model.hardware;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.quantity.Share;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** How MIG divides one model of card. Get one from {@link CardModel#migGeometry}. */
@Value.Immutable
public abstract class MigGeometry {
    MigGeometry() {}

    /** The geometries of all the models that gpuaas knows. */
    public static List<MigGeometry> known() {
        return MigCatalog.geometries();
    }

    /** Those of the whole card, such as 7 on an H100. Shares are counted in these. */
    public abstract int computeSlices();

    /** Those of the whole card, such as 8 on an H100. Positions are counted in these. */
    public abstract int memorySlices();

    /** The profiles that the card offers, smallest first. */
    public abstract List<MigPlacement> placements();

    /** False where the start positions are assumed from the card's family. Shares do not depend on them. */
    public abstract boolean startsVerified();

    /** Where a profile fits, whatever its suffix. Empty if the card does not offer it. */
    public Optional<MigPlacement> placement(MigProfile profile) {
        MigProfile plain = profile.withoutSuffix();
        return placements().stream().filter(it -> it.profile().equals(plain)).findFirst();
    }

    /** The instance's compute slices over the card's. */
    public Share share(MigProfile profile) {
        if (profile.computeSlices() > computeSlices()) {
            throw new BadInputException(profile + " does not fit a card of " + computeSlices() + " compute slices");
        }
        return Share.of(profile.computeSlices(), computeSlices());
    }

    @Override
    public String toString() {
        return computeSlices() + " compute slices: "
                + placements().stream().map(MigPlacement::profile).toList();
    }
}
