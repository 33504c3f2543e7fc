package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.meter.lifecycle.DeviceUnit;
import io.gpuaas.metrics.dialect.MigProfiles;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigGeometry;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.Share;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Works out a MIG instance's share of its card. Thread-safe. */
public final class MigShares {
    /** An instance's size. It is {@code assumed} if the card's slice count was inferred from other models. */
    public record Size(MigProfile profile, Share share, boolean assumed) {}

    private final Map<CardModel, Integer> declaredSlices;
    private final Map<List<Object>, Optional<Size>> sizes = new ConcurrentHashMap<>();

    public MigShares(Map<CardModel, Integer> declaredSlices) {
        this.declaredSlices = declaredSlices;
    }

    /** A partition's profile is such as {@code 1/8}. Empty if the text is not a profile, or the card's slice count is not known. */
    public Optional<Size> of(Optional<CardModel> model, String profile) {
        return sizes.computeIfAbsent(
                List.of(model, profile),
                key -> (profile.matches("1/\\d\\d?")
                                ? Optional.of(MigProfiles.ofPartition(Integer.parseInt(profile.substring(2))))
                                : MigProfiles.parse(profile))
                        .flatMap(it -> size(model, MigProfiles.canonical(model, it))));
    }

    /** The unit with its profile's canonical name. Empty if its share of this card is not known. */
    Optional<DeviceUnit> sized(DeviceUnit unit, Card anyCard) {
        return unit.profile() == null
                ? Optional.of(unit)
                : sizeOf(unit, anyCard).map(size -> unit.as(size.profile(), unit.deviceShare()));
    }

    boolean isAssumed(DeviceUnit unit, Card anyCard) {
        return sizeOf(unit, anyCard).filter(Size::assumed).isPresent();
    }

    /** How many parts of its card a {@linkplain #sized sized} unit takes, rounded up. */
    int partsOf(DeviceUnit unit, Card anyCard) {
        long device = unit.profile() == null
                ? Share.PARTS_PER_CARD
                : sizeOf(unit, anyCard).orElseThrow().share().parts();
        return (int) ((device * unit.deviceShare().parts() + Share.PARTS_PER_CARD - 1) / Share.PARTS_PER_CARD);
    }

    private Optional<Size> sizeOf(DeviceUnit unit, Card anyCard) {
        return Optional.ofNullable(unit.profile())
                .flatMap(it -> of(unit.on(anyCard).model(), it.toString()));
    }

    private Optional<Size> size(Optional<CardModel> model, MigProfile profile) {
        if (MigProfiles.isPartition(profile)) {
            return Optional.of(profile.computeSlices())
                    .filter(count -> Share.PARTS_PER_CARD % count == 0)
                    .map(count -> new Size(profile, Share.of(1, count), false));
        }
        List<Integer> known = model.map(declaredSlices::get)
                .map(List::of)
                .orElseGet(() -> slicesOf(MigProfiles.geometriesOf(model).stream()));
        List<Integer> candidates = known.isEmpty()
                ? slicesOf(MigGeometry.known().stream()
                        .filter(it -> it.placement(profile).isPresent()))
                : known;
        return candidates.size() != 1 || candidates.get(0) < profile.computeSlices()
                ? Optional.empty()
                : Optional.of(new Size(profile, Share.of(profile.computeSlices(), candidates.get(0)), known.isEmpty()));
    }

    private static List<Integer> slicesOf(Stream<MigGeometry> geometries) {
        return geometries.map(MigGeometry::computeSlices).distinct().toList();
    }
}
