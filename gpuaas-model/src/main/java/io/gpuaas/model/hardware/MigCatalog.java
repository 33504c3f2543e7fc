package io.gpuaas.model.hardware;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The MIG geometry of each known model, from NVIDIA's MIG user guide and GPU Operator's configuration. */
final class MigCatalog {
    private record Shape(int compute, int memory, List<Integer> starts) {}

    private record Entry(Pattern models, MigGeometry geometry) {}

    private static final List<Shape> SEVEN_SLICES = List.of(
            new Shape(1, 1, List.of(0, 1, 2, 3, 4, 5, 6)),
            new Shape(1, 2, List.of(0, 2, 4, 6)),
            new Shape(2, 2, List.of(0, 2, 4)),
            new Shape(3, 4, List.of(0, 4)),
            new Shape(4, 4, List.of(0)),
            new Shape(7, 8, List.of(0)));
    private static final List<Shape> FOUR_SLICES =
            List.of(new Shape(1, 1, List.of(0, 1, 2, 3)), new Shape(2, 2, List.of(0, 2)), new Shape(4, 4, List.of(0)));

    private static final boolean VERIFIED = true;
    private static final boolean ASSUMED = false;

    /** Matched in order against a name in lower case with no separators. The numbers are each shape's gigabytes. */
    private static final List<Entry> ENTRIES = List.of(
            entry("a[18]00(?!0).*40gb.*", SEVEN_SLICES, VERIFIED, 5, 10, 10, 20, 20, 40),
            entry("a[18]00(?!0).*80gb.*", SEVEN_SLICES, VERIFIED, 10, 20, 20, 40, 40, 80),
            entry("h[18]00(nvl.*|.*94gb.*)", SEVEN_SLICES, VERIFIED, 12, 24, 24, 47, 47, 94),
            entry("gh200.*144g.*", SEVEN_SLICES, ASSUMED, 18, 36, 36, 72, 72, 144),
            entry("h100.*96gb.*|gh200.*|h20", SEVEN_SLICES, ASSUMED, 12, 24, 24, 48, 48, 96),
            entry("h[18]00.*", SEVEN_SLICES, VERIFIED, 10, 20, 20, 40, 40, 80),
            entry("h200.*", SEVEN_SLICES, ASSUMED, 18, 35, 35, 71, 71, 141),
            entry("b200.*", SEVEN_SLICES, ASSUMED, 23, 45, 45, 90, 90, 180),
            entry("gb200.*", SEVEN_SLICES, ASSUMED, 23, 47, 47, 93, 93, 186),
            entry("b300.*", SEVEN_SLICES, ASSUMED, 34, 67, 67, 135, 135, 269),
            entry("gb300.*", SEVEN_SLICES, ASSUMED, 35, 70, 70, 139, 139, 278),
            entry("a30(?!0).*", FOUR_SLICES, VERIFIED, 6, 12, 24),
            entry("rtxpro6000.*", FOUR_SLICES, ASSUMED, 24, 48, 96));

    private MigCatalog() {}

    static Optional<MigGeometry> geometryOf(String modelKey) {
        return ENTRIES.stream()
                .filter(entry -> entry.models().matcher(modelKey).matches())
                .map(Entry::geometry)
                .findFirst();
    }

    static List<MigGeometry> geometries() {
        return ENTRIES.stream().map(Entry::geometry).distinct().toList();
    }

    private static Entry entry(String models, List<Shape> shapes, boolean verified, int... gigabytes) {
        Shape whole = shapes.get(shapes.size() - 1);
        ImmutableMigGeometry.Builder geometry = ImmutableMigGeometry.builder()
                .computeSlices(whole.compute())
                .memorySlices(whole.memory())
                .startsVerified(verified);
        for (int i = 0; i < shapes.size(); i++) {
            Shape shape = shapes.get(i);
            geometry.addPlacements(ImmutableMigPlacement.builder()
                    .profile(MigProfile.of(shape.compute() + "g." + gigabytes[i] + "gb"))
                    .memorySlices(shape.memory())
                    .starts(shape.starts())
                    .build());
        }
        return new Entry(Pattern.compile("(?:nvidia)?(?:" + models + ")"), geometry.build());
    }
}
