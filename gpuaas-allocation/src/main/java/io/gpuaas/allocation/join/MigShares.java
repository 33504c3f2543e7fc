package io.gpuaas.allocation.join;

import io.gpuaas.allocation.lifecycle.Unit;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigGeometry;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.Share;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Works out what part of its card a MIG instance is. Thread-safe. */
public final class MigShares {
    /** An instance's size; {@code assumed} if the card's slices were taken from other models. */
    public record Size(MigProfile profile, Share share, boolean assumed) {}

    private final Map<CardModel, Integer> declaredSlices;
    private final Map<List<Object>, Size> sizes = new ConcurrentHashMap<>();

    public MigShares(Map<CardModel, Integer> declaredSlices) {
        this.declaredSlices = declaredSlices;
    }

    public Size of(Card card, String profile) {
        return sizes.computeIfAbsent(List.of(card.model(), profile), key -> size(card, parse(card, profile)));
    }

    /** A unit's parts of its card, rounded up. */
    int partsOf(Unit unit, Card card) {
        long device = unit.profile() == null
                ? Share.PARTS_PER_CARD
                : of(card, unit.profile().toString()).share().parts();
        return (int) ((device * unit.deviceShare().parts() + Share.PARTS_PER_CARD - 1) / Share.PARTS_PER_CARD);
    }

    private static MigProfile parse(Card card, String profile) {
        try {
            return MigProfile.of(profile);
        } catch (BadInputException e) {
            throw new SourceException(
                    "A MIG instance of " + card
                            + " has no known share, as its GPU_I_PROFILE label is missing or wrong: " + e.getMessage()
                            + ". Keep that label when scraping.",
                    e);
        }
    }

    private Size size(Card card, MigProfile profile) {
        Optional<Integer> known = card.model()
                .map(declaredSlices::get)
                .or(() -> card.model().flatMap(CardModel::migGeometry).map(MigGeometry::computeSlices));
        List<Integer> candidates = known.map(List::of)
                .orElseGet(() -> MigGeometry.known().stream()
                        .filter(geometry -> geometry.placement(profile).isPresent())
                        .map(MigGeometry::computeSlices)
                        .distinct()
                        .toList());
        if (candidates.size() != 1 || candidates.get(0) < profile.computeSlices()) {
            throw new BadInputException("The share of a " + profile + " instance on " + card + " ("
                    + card.model().map(CardModel::name).orElse("no model") + ") is not known. Say how many"
                    + " compute slices the model has, with --mig-slices MODEL=N or Meter.Builder.migSlices.");
        }
        return new Size(profile, Share.of(profile.computeSlices(), candidates.get(0)), known.isEmpty());
    }
}
