package io.gpuaas.metrics.measure;

import io.gpuaas.metrics.exporter.CardPart;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.metrics.promql.Expr;
import io.gpuaas.metrics.promql.Operator;
import io.gpuaas.model.hardware.MigGeometry;
import io.gpuaas.model.value.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** PromQL cannot read a number from a label, so this looks each one up in a table of constants. */
final class LabelNumbers {
    static final String NUMBER = "gpuaas_number";
    private static final String NAMES = "gpuaas_names";
    private static final String MIG_NAMES = "gpuaas_mig_names";
    private static final String SEPARATORS = "[ _-]*";

    /** The models with four MIG slices; all others have seven. The profile cannot tell: both kinds have 1g.24gb. */
    private static final String FOUR_SLICE_MODELS = "(?i)(nvidia[ _-]*)?(a30[^0]|rtx[ _-]*pro[ _-]*6000).*";

    private final Map<String, Integer> declaredSlices;
    private final Expr table;

    LabelNumbers(Map<String, Integer> declaredSlices, Dialects dialects) {
        this.declaredSlices = new TreeMap<>(declaredSlices);
        int highest = declaredSlices.values().stream().reduce(9, Math::max);
        Stream<Integer> parts = dialects.accelerators().stream()
                .flatMap(it -> Lists.concat(it.partitions(), it.cores()).stream())
                .map(CardPart::perCard);
        this.table = Expr.union(Stream.concat(IntStream.rangeClosed(0, highest).boxed(), parts)
                        .distinct()
                        .map(number -> Expr.vector(number).withLabel(NUMBER, Integer.toString(number)))
                        .toList())
                .recordedAs("gpuaas:numbers");
    }

    /** Applies an operator to each series and the number in its label {@link #NUMBER}. A series with none is dropped. */
    Expr apply(Expr series, Operator operator) {
        return series.applyOn(List.of(NUMBER), operator, table);
    }

    /** Multiplies each series that names a MIG profile, or a partition such as 1/8, by its share of the card. It adds labels: aggregate afterwards. */
    Expr timesMigShare(Expr devices, String modelLabel, String profileLabel) {
        Expr sized = devices.labelJoin(NAMES, "\t", List.of(modelLabel, profileLabel))
                .labelReplace(MIG_NAMES, "$1", NAMES, "(.*\\dg[._]\\d+gb.*)");
        // A whole card matches no profile, so its share stays at 1/1.
        Expr slices = sized.withLabel(NUMBER, "1")
                .labelReplace(NUMBER, "$1", MIG_NAMES, ".*\\D(\\d+)g[._]\\d+gb.*")
                .applyOn(List.of(NUMBER), Operator.TIMES, table)
                .labelReplace(NUMBER, "7", MIG_NAMES, ".+")
                .labelReplace(NUMBER, "4", MIG_NAMES, ".*\\D(" + profilesOnlyOfFourSlices() + ").*")
                .labelReplace(NUMBER, "4", MIG_NAMES, FOUR_SLICE_MODELS);
        slices = slices.labelReplace(NUMBER, "$1", profileLabel, "1/(\\d+)");
        for (Map.Entry<String, Integer> declared : declaredSlices.entrySet()) {
            slices = slices.labelReplace(
                    NUMBER, declared.getValue().toString(), MIG_NAMES, anySpellingOf(declared.getKey()));
        }
        return slices.applyOn(List.of(NUMBER), Operator.OVER, table);
    }

    /** Turns a label of up to three digits into the value of its series, which must be 1. */
    Expr numberIn(String label, Expr series, List<String> by) {
        List<Expr> digits = new ArrayList<>();
        for (int place = 0; place < 3; place++) {
            digits.add(series.withLabel(NUMBER, "0")
                    .labelReplace(NUMBER, "$1", label, "\\d*(\\d)\\d{" + place + "}")
                    .applyOn(List.of(NUMBER), Operator.TIMES, table)
                    .max(by)
                    .apply(Operator.TIMES, Math.pow(10, place)));
        }
        return digits.stream()
                .reduce((sum, digit) -> sum.apply(Operator.PLUS, digit))
                .orElseThrow();
    }

    private static String profilesOnlyOfFourSlices() {
        Set<String> ofFour = new TreeSet<>();
        Set<String> ofOthers = new TreeSet<>();
        for (MigGeometry geometry : MigGeometry.known()) {
            Set<String> profiles = geometry.computeSlices() == 4 ? ofFour : ofOthers;
            geometry.placements().forEach(it -> profiles.add(it.profile().toString()));
        }
        ofFour.removeAll(ofOthers);
        return String.join("|", ofFour).replace(".", "[._]");
    }

    /** A regular expression for the model's name with any separators, and with a product label's suffixes. */
    private static String anySpellingOf(String model) {
        return model.replaceAll("[\\s_-]", "")
                .codePoints()
                .mapToObj(letter -> com.google.re2j.Pattern.quote(Character.toString(letter)))
                .collect(Collectors.joining(SEPARATORS, "(?i)", "(-MIG-.*|-SHARED)?\t.*"));
    }
}
