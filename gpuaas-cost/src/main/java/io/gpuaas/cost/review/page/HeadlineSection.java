package io.gpuaas.cost.review.page;

import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.cost.html.Tag;
import io.gpuaas.cost.review.explanation.CauseTotal;
import io.gpuaas.cost.statement.Statement;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.time.YearMonth;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;

/** The page's title, summary and headline figures. */
record HeadlineSection(ReportData data) {
    String title() {
        Window window = data.ledger().window();
        YearMonth month = YearMonth.from(window.start().atZone(window.zone()));
        boolean isMonth = Window.month(month.toString(), window.zone()).equals(window);
        return "GPU review"
                + (isMonth
                        ? ", "
                                + DateTimeFormatter.ofPattern("MMMM uuuu", Locale.ENGLISH)
                                        .format(month)
                        : "");
    }

    Tag header() {
        Tag link = Tag.of("a", Texts.count(data.findings().size(), "finding") + " on data quality")
                .with("href", "#quality");
        Tag note = SectionParts.note(
                data.ledger().window() + ", in " + data.statement().currency(),
                data.findings().isEmpty() ? "" : List.of(". Read with ", link, "."));
        Tag header = Tag.of("header", Tag.of("h1", title()), note).with("id", "headline");
        data.scope().forEach(it -> header.add(Tag.of("p.scope", "Only ", SectionParts.name(it))));
        if (data.ledger().isProvisional()) {
            header.add(SectionParts.missing(
                    "These figures are provisional.", "Metering this time again may change them."));
        }

        return header.add(
                data.isBlank()
                        ? SectionParts.missing(
                                "No GPU time was recorded in this window.",
                                "Check the source, the dates and the time zone.")
                        : Tag.of("p.lead", lead()),
                Tag.of("div.tiles", costs()),
                Tag.of("div.tiles", ratios()));
    }

    private String lead() {
        Usage usage = data.usage();

        String held = data.ledger().isNarrowedToHolders() || usage.effective().isEmpty()
                ? FigureFormats.hours(usage.allocated()) + " GPU-hours were held, "
                        + (data.hasActivity()
                                ? "at a utilization of " + Texts.percent(usage.utilization()) + "."
                                : "and nothing measured how hard they worked.")
                : Texts.percent(usage.allocation()) + " of the observed GPU time was handed out, and "
                        + Texts.percent(usage.effective()) + " did work.";
        return held
                + data.explanation().stream()
                        .flatMap(it -> it.causes().stream())
                        .filter(it ->
                                it.cause().isRecoverable() && it.cost().amount().signum() > 0)
                        .max(Comparator.comparing(CauseTotal::cost))
                        .map(it -> " The largest loss that can be reduced is "
                                + CauseTitle.of(it.cause()).title().toLowerCase(Locale.ROOT) + ", at "
                                + FigureFormats.money(it.cost()) + ".")
                        .orElse("");
    }

    private List<Tag> costs() {
        Statement bill = data.statement();
        List<Tag> tiles = new ArrayList<>();
        if (!data.ledger().isNarrowedToHolders()) {
            Optional<GpuTime> capacity = data.usage().capacity().filter(it -> !it.isZero());
            tiles.add(cost(
                    "Fleet cost",
                    "",
                    capacity.flatMap(it -> bill.assetCost()),
                    capacity.map(it -> FigureFormats.hours(it) + " GPU-hours of capacity")
                            .orElse("the source knows no capacity")));
        }
        tiles.add(cost(
                "Billed",
                "",
                Optional.of(bill.billedCost()).filter(it -> !data.isBlank()),
                data.isBlank()
                        ? "nothing was recorded"
                        : FigureFormats.hours(data.usage().allocated()) + " GPU-hours held"));
        tiles.add(cost(
                "Idle cost",
                "",
                data.idleCost(),
                data.idleCost().isPresent()
                        ? "held, and did no work"
                        : data.hasActivity() ? "some held time has no reading" : "no activity reading"));
        tiles.add(cost(
                "Advised saving",
                data.hasChangesLeftOut() ? FigureFormats.AT_LEAST : "",
                data.saving(),
                savingMeaning()));
        return tiles;
    }

    private String savingMeaning() {
        if (data.saving().isPresent()) {
            return "had the advice below been taken";
        }
        return data.explanation().isEmpty()
                ? "advice is not kept for this part"
                : data.hasChangesLeftOut() ? "the advice covers more than this part" : "too little to advise from";
    }

    private List<Tag> ratios() {
        Usage usage = data.usage();
        String whose = data.ledger().isNarrowedToHolders() ? "of the fleet's capacity" : "of the observed capacity";
        return List.of(
                ratio("A, allocation", usage.allocation(), whose + " was held", "needs the capacity"),
                ratio("U, utilization", usage.utilization(), "of the held time did work", "needs an activity reading"),
                ratio("E, effective", usage.effective(), whose + " did work", "needs capacity and activity"));
    }

    private static Tag cost(String name, String bound, Optional<Money> cost, String meaning) {
        return tile(
                name,
                cost.map(it ->
                        Tag.of("dd.value", Tag.of("small", bound + it.currency() + " "), FigureFormats.amount(it))),
                meaning);
    }

    private static Tag ratio(String name, OptionalDouble ratio, String meaning, String lack) {
        return ratio.isEmpty()
                ? tile(name, Optional.empty(), lack)
                : tile(name, Optional.of(Tag.of("dd.value", Texts.percent(ratio))), meaning);
    }

    private static Tag tile(String name, Optional<Tag> value, String meaning) {
        return Tag.of(
                "dl",
                Tag.of("dt", name),
                value.orElseGet(() -> Tag.of("dd.value.unknown", FigureFormats.UNKNOWN)),
                Tag.of("dd.note", meaning));
    }
}
