package io.gpuaas.metrics.exporter.translate;

import static io.gpuaas.metrics.exporter.translate.AcceleratorTranslator.value;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.exporter.AcceleratorDialect;
import io.gpuaas.metrics.exporter.CardPart;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Works out which card a series is of, its model, and which part of that card it shows. */
final class DeviceIdentity {
    private final AcceleratorDialect dialect;
    private final List<String> deviceLabels;

    /** @param deviceLabels the dialect's, after the label of the cluster if there are several */
    DeviceIdentity(AcceleratorDialect dialect, List<String> deviceLabels) {
        this.dialect = dialect;
        this.deviceLabels = deviceLabels;
    }

    /** How each of dcgm-exporter's labels for a device follows from the exporter's own. */
    Map<String, DerivedLabel> labels() {
        List<String> ofSize = dialect.modeLabel().isEmpty() && !dialect.seriesPerCore()
                ? List.of()
                : Lists.concat(dialect.modeLabel().stream().toList(), dialect.modelLabels());
        Map<String, DerivedLabel> derived = new HashMap<>();
        derived.put(
                DcgmDialect.CARD_LABELS.get(0),
                new DerivedLabel(casesOfCard(Lists.concat(deviceLabels, ofSize)), this::cardOf, Optional.empty()));
        derived.put(DcgmDialect.MODEL_LABEL, DerivedLabel.of(dialect.modelLabels(), this::modelOf));
        if (dialect.modeLabel().isPresent()) {
            derived.put(
                    DcgmDialect.INSTANCE_LABEL,
                    DerivedLabel.of(Lists.concat(ofSize, List.of(dialect.numberLabel())), this::partitionOf));
            derived.put(DcgmDialect.PROFILE_LABEL, DerivedLabel.of(ofSize, this::profileOf));
        }
        return derived;
    }

    /** A card's id is its own label, with the device's number if it cannot be partitioned, or else is made from these labels. */
    private List<DerivedLabel.Case> casesOfCard(List<String> numbered) {
        if (dialect.cardLabel().isEmpty()) {
            return List.of(new DerivedLabel.Case(List.of(), numbered));
        }
        String card = dialect.cardLabel().get();
        LabelMatcher lacksId = dialect.deviceLabels().isEmpty()
                ? LabelMatcher.of(card, LabelMatcher.Operator.EQUAL, "")
                : LabelMatcher.of(card, LabelMatcher.Operator.MATCHES, AcceleratorTranslator.NO_VALUE + "?");
        List<DerivedLabel.Case> cases = new ArrayList<>(List.of(new DerivedLabel.Case(List.of(lacksId), numbered)));
        dialect.modeLabel()
                .ifPresentOrElse(
                        mode -> {
                            LabelMatcher hasNoModes = LabelMatcher.of(
                                    mode, LabelMatcher.Operator.MATCHES, AcceleratorTranslator.NO_VALUE);
                            cases.add(new DerivedLabel.Case(
                                    List.of(lacksId.negated(), hasNoModes),
                                    List.of(mode, dialect.numberLabel(), card)));
                            cases.add(new DerivedLabel.Case(
                                    List.of(lacksId.negated(), hasNoModes.negated()), List.of(card)));
                        },
                        () -> cases.add(new DerivedLabel.Case(List.of(lacksId.negated()), List.of(card))));
        return cases;
    }

    /** Two devices of one scrape that would be taken for one card are partitions whose mode is not given. */
    void requireDistinct(Labels series, long time, Map<Object, String> seen) {
        if (dialect.modeLabel().isPresent() && modeOf(series).isEmpty()) {
            String number = value(series, dialect.numberLabel());
            String other = seen.putIfAbsent(List.of(cardOf(series), time), number);
            if (other != null && !other.equals(number)) {
                throw unreadable(
                        series,
                        "shares its card with the device " + Texts.excerpt(other) + ", and lacks the label "
                                + dialect.modeLabel().get()
                                + ", so its part of the card is unknown. Keep that label when scraping");
            }
        } else if (dialect.modeLabel().isPresent()
                && idOf(series).isEmpty()
                && value(series, dialect.numberLabel()).matches("\\d{1,3}")) {
            requireAligned(series, time, seen);
        }
    }

    /** Without an id, partitions are grouped by their numbers, which fails if a card's first is no multiple of their count. */
    private void requireAligned(Labels series, long time, Map<Object, String> seen) {
        int perCard = partitionsPerCard(series).orElse(1);
        int first = firstOfCard(series, value(series, dialect.numberLabel()), perCard);
        List<String> machine = deviceLabels.subList(0, deviceLabels.size() - 1).stream()
                .map(label -> value(series, label))
                .toList();
        for (int number = first; number < first + perCard; number++) {
            String other = seen.putIfAbsent(List.of(machine, number, time), modeOf(series));
            if (other != null && !other.equals(modeOf(series))) {
                throw unreadable(
                        series,
                        "has no id of its card, on a machine whose cards are in the modes "
                                + Texts.excerpt(other) + " and " + Texts.excerpt(modeOf(series))
                                + ", so its card is unknown. Give the machine's cards one mode");
            }
        }
    }

    private String idOf(Labels series) {
        return dialect.cardLabel()
                .map(label -> value(series, label))
                .filter(id -> !id.matches(AcceleratorTranslator.NO_VALUE))
                .orElse("");
    }

    private String cardOf(Labels series) {
        String id = idOf(series);
        if (id.isEmpty()) {
            return numberedCardOf(series);
        }
        String prefix = dialect.cardPrefix().orElse("");
        // The two dies of an MI250 share a serial number, and are scheduled as two cards.
        return (id.startsWith(prefix) ? id : prefix + id)
                + (modeOf(series).matches(AcceleratorTranslator.NO_VALUE)
                        ? "-" + value(series, dialect.numberLabel())
                        : "");
    }

    /** Consecutive cores or partitions make a card, which is named after the first. */
    private String numberedCardOf(Labels series) {
        List<String> parts = new ArrayList<>(
                deviceLabels.stream().map(label -> value(series, label)).toList());
        if (dialect.deviceLabels().isEmpty()
                || dialect.deviceLabels().stream()
                        .anyMatch(label -> value(series, label).isEmpty())) {
            throw unreadable(
                    series,
                    "lacks the label "
                            + dialect.cardLabel().orElseGet(() -> String.join(" or ", dialect.deviceLabels()))
                            + ", so its card is unknown. Keep that label when scraping");
        }
        int perCard = (dialect.seriesPerCore() ? coresPerCard(series) : partitionsPerCard(series)).orElse(0);
        if (perCard != 1) {
            parts.add(modeOf(series) + firstOfCard(series, parts.remove(parts.size() - 1), perCard));
        }
        parts.removeIf(String::isEmpty);
        return String.join("-", parts);
    }

    private int firstOfCard(Labels series, String number, int perCard) {
        if (perCard == 0 || !number.matches("\\d{1,3}")) {
            throw unreadable(
                    series,
                    "is of a part of a card, and nothing says how many such parts make one. Say so in a dialect of that name");
        }
        return Integer.parseInt(number) / perCard * perCard;
    }

    private Optional<Integer> coresPerCard(Labels series) {
        String model = modelOf(series);
        return dialect.cores().stream().filter(it -> it.isOf(model)).findFirst().map(CardPart::perCard);
    }

    private SourceException unreadable(Labels series, String problem) {
        return new SourceException("A series of the dialect " + dialect.name() + ", "
                + Texts.excerpt(series.with(Selector.NAME_LABEL, "").toString()) + ", " + problem
                + ", or leave the dialect out (Meter.Builder.dialects).");
    }

    private String modelOf(Labels series) {
        return dialect.modelLabels().stream()
                .map(label -> dialect.modelNamed(value(series, label)))
                .filter(it -> !it.isEmpty())
                .findFirst()
                .orElse("");
    }

    private String modeOf(Labels series) {
        return dialect.modeLabel()
                .map(label -> value(series, label).toLowerCase(Locale.ROOT))
                .orElse("");
    }

    private Optional<Integer> partitionsPerCard(Labels series) {
        return modeOf(series).isEmpty() ? Optional.of(1) : dialect.partitionsPerCard(modeOf(series), modelOf(series));
    }

    /** It is "" for a whole card, and the mode itself for a partition of unknown size. */
    String profileOf(Labels series) {
        return partitionsPerCard(series)
                .map(count -> count == 1 ? "" : "1/" + count)
                .orElseGet(() -> modeOf(series));
    }

    private String partitionOf(Labels series) {
        return profileOf(series).isEmpty() ? "" : modeOf(series) + value(series, dialect.numberLabel());
    }
}
