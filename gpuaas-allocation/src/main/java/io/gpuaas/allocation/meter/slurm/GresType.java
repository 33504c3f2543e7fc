package io.gpuaas.allocation.meter.slurm;

import io.gpuaas.allocation.meter.lifecycle.DeviceUnit;
import io.gpuaas.metrics.dialect.MigProfiles;
import io.gpuaas.metrics.exporter.AcceleratorDialect;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigGeometry;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.Share;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a type of {@code gres/gpu}, which each site spells in its own way. */
final class GresType {
    /** A MIG type gives its compute slices, optionally after the card's name and before its memory. */
    private static final Pattern MIG = Pattern.compile(
            "(?:(?<model>.*?)[-_.:]??)??(?:mig[-_.]?)?(?<![\\d])(?:(?<own>[1-7])c[-_.])?(?<slices>[1-7])g"
                    + "(?:[-_.]?(?<memory>\\d{1,3})(?:gb?)?)?(?<suffix>\\+[a-z.]{1,12})?(?:[-_.]mig)?");
    /** A suffix that a site may add after a full profile, as in {@code a100_1g.5gb_80}. */
    private static final Pattern AFTER_PROFILE = Pattern.compile("(?<=[1-7]g[-_.]?\\d{1,3}gb)[-_.].*");
    /** NVIDIA's vGPU types, such as {@code a40-8q}, and an amount of memory with no card. */
    private static final Pattern PART_BY_MEMORY = Pattern.compile(".*\\d[a-z]?[-_]\\d{1,2}[abcq]|\\d{1,3}gb");

    private static final Pattern SAYS_PART = Pattern.compile(
            "(.*[-_.\\d])?(mig|slice|shard|shared|mps|half|quarter|frac|fraction|small|vgpu)([-_.\\d].*)?");
    private static final Pattern MEMORY = Pattern.compile(".*[-_.](\\d{1,3})(?:gb?)?");

    private static final Pattern WORD = Pattern.compile("[a-z0-9]+");

    private GresType() {}

    /** Empty if the type is a part of a card whose size cannot be told. */
    static Optional<DeviceUnit> unitOf(String type) {
        Matcher mig = MIG.matcher(AFTER_PROFILE.matcher(type).replaceFirst(""));
        if (mig.matches()) {
            Optional<CardModel> model = Optional.ofNullable(mig.group("model"))
                    .map(name -> name.replaceFirst("[-_.:]*(mig)?[-_.:]*$", ""))
                    .filter(name -> name.chars().anyMatch(Character::isLetterOrDigit))
                    .map(CardModel::of);
            int slices = Integer.parseInt(mig.group("slices"));
            Share share =
                    DeviceUnit.fraction(mig.group("own") == null ? slices : Integer.parseInt(mig.group("own")), slices);
            if (mig.group("memory") != null) {
                String suffix = Objects.requireNonNullElse(mig.group("suffix"), "");
                return Optional.of(new DeviceUnit(
                        null, model, MigProfile.of(slices + "g." + mig.group("memory") + "gb" + suffix), share, ""));
            }
            if (!MigProfiles.geometriesOf(model).isEmpty()) {
                return Optional.of(new DeviceUnit(null, model, MigProfiles.ofSlices(slices), share, ""));
            }
            // After the name of a card without MIG, a number such as 6g is that card's memory.
            if (model.isEmpty()) {
                return Optional.empty();
            }
        }
        CardModel model = CardModel.of(type);
        return SAYS_PART.matcher(type).matches()
                        || PART_BY_MEMORY.matcher(type).matches()
                        || hasTooLittleMemory(type, model)
                ? Optional.empty()
                : Optional.of(new DeviceUnit(null, Optional.of(model), null, Share.WHOLE, ""));
    }

    /** A type that has one of a dialect's partition modes as a word, such as {@code mi300x_cpx}. What stands before that word is the model. */
    static Optional<DeviceUnit> partitionOf(String type, Dialects dialects) {
        for (Matcher word = WORD.matcher(type); word.find(); ) {
            String model = type.substring(0, Math.max(0, word.start() - 1));
            for (AcceleratorDialect dialect : dialects.accelerators()) {
                Optional<Integer> perCard = dialect.partitionsPerCard(word.group(), model);
                if (perCard.isPresent()) {
                    return Optional.of(new DeviceUnit(
                            null,
                            Optional.of(model).filter(WORD.asPredicate()).map(CardModel::of),
                            perCard.get() == 1 ? null : MigProfiles.ofPartition(perCard.get()),
                            Share.WHOLE,
                            ""));
                }
            }
        }
        return Optional.empty();
    }

    /** No A100 has 20 GB, so {@code a100_20gb} is a MIG instance, and several profiles have that memory. */
    private static boolean hasTooLittleMemory(String type, CardModel model) {
        Matcher memory = MEMORY.matcher(type);
        List<MigGeometry> family = MigProfiles.geometriesOf(Optional.of(model));
        return memory.matches()
                && !family.isEmpty()
                && family.stream()
                        .map(it ->
                                it.placements().get(it.placements().size() - 1).profile())
                        .allMatch(whole -> 4 * Integer.parseInt(memory.group(1)) < 3 * whole.memoryGb());
    }
}
