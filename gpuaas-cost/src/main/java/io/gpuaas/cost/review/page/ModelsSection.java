package io.gpuaas.cost.review.page;

import io.gpuaas.cost.html.Tag;
import io.gpuaas.cost.token.ModelLine;
import io.gpuaas.cost.token.TenantLine;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.quantity.Tokens;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The page's section on the costliest served models and tenants. */
record ModelsSection(ReportData data) {
    private static final int MAX_LISTED = 25;

    Tag section() {
        Tag section = SectionParts.section("models", "Models and tenants");
        if (data.models().isEmpty()) {
            return section.add(
                    data.fleet().isPresent()
                            ? SectionParts.missing(
                                    "No tokens were counted.",
                                    "Scrape vLLM, or give the gateway's access logs (AccessLog.of).")
                            : SectionParts.missing(
                                    "No model was served by this part alone.",
                                    "The page for the whole fleet has all models."));
        }
        List<Tag> rows = rows(data.models(), ModelLine::cost, ModelLine::tokens, ModelsSection::row, "model", 3);
        return section.add(
                SectionParts.table(
                        "models",
                        rows,
                        Tag.of("th", "Model"),
                        SectionParts.figureHeads(
                                "GPU-hours", "Per million out", "Input tokens", "Output tokens", "Cost")),
                data.fleet()
                        .map(it -> tenants(it.tenants()))
                        .orElseGet(() -> List.of(SectionParts.note(
                                "Tenants may be other teams, so only the page for the whole fleet lists them."))));
    }

    private static List<Tag> tenants(List<TenantLine> all) {
        if (all.stream().allMatch(it -> it.tenant().isEmpty())) {
            return List.of(SectionParts.missing(
                    "No tenant is known.",
                    "Scrape the Endpoint Picker, or give the gateway's access logs (AccessLog.of)."));
        }
        List<Tag> rows = rows(all, TenantLine::cost, TenantLine::tokens, ModelsSection::row, "line", 2);
        return List.of(
                SectionParts.table(
                        "tenants",
                        rows,
                        Tag.of("th", "Tenant"),
                        Tag.of("th", "Model"),
                        SectionParts.figureHeads("Input tokens", "Output tokens", "Cost")),
                SectionParts.note(
                        "A model's cost is split by output tokens. It is a part of what its team is billed, not an addition."));
    }

    private static Tag row(ModelLine line) {
        String hours = line.cost().isPresent() ? FigureFormats.hours(line.gpuTime()) : FigureFormats.UNKNOWN;
        Optional<String> perMillion = line.costPerMillionOutput().map(it -> FigureFormats.decimals(it.amount(), 4));
        return SectionParts.row(
                modelName(line.model()), SectionParts.figures(hours, perMillion.orElse(FigureFormats.UNKNOWN)));
    }

    private static Tag row(TenantLine line) {
        Tag name = line.tenant().map(SectionParts::name).orElseGet(() -> Tag.of("em", "(unattributed)"));
        return SectionParts.row(name, Tag.of("td.name", modelName(line.model())));
    }

    /** Lists the costliest first. Each row ends with tokens and cost, after the {@code columns} that {@code start} fills. */
    private static <T> List<Tag> rows(
            List<T> lines,
            Function<T, Optional<Money>> cost,
            Function<T, Tokens> tokens,
            Function<T, Tag> start,
            String noun,
            int columns) {
        Comparator<T> cheapestFirst = Comparator.comparing(
                        (T it) -> cost.apply(it).map(Money::amount).orElse(BigDecimal.ZERO))
                .thenComparingLong(it -> tokens.apply(it).output());
        return SectionParts.rows(
                lines.stream().sorted(cheapestFirst.reversed()).toList(),
                MAX_LISTED,
                it -> start.apply(it).add(figures(List.of(it), cost, tokens)),
                rest -> Tag.of(
                                "tr",
                                SectionParts.rowHead(SectionParts.others(rest, noun))
                                        .with("colspan", columns))
                        .add(figures(rest, cost, tokens)));
    }

    private static Tag modelName(String name) {
        return name.isEmpty() ? Tag.of("em", "(none)") : SectionParts.name(name);
    }

    /** A sum is unknown if any of its parts is. */
    private static <T> List<Tag> figures(List<T> lines, Function<T, Optional<Money>> cost, Function<T, Tokens> tokens) {
        Tokens sum = lines.stream().map(tokens).reduce(Tokens.NONE, Tokens::plus);
        return SectionParts.figures(
                FigureFormats.count(sum.input()),
                FigureFormats.count(sum.output()),
                lines.stream().map(cost).anyMatch(Optional::isEmpty)
                        ? FigureFormats.UNKNOWN
                        : FigureFormats.amount(lines.stream()
                                .map(cost)
                                .flatMap(Optional::stream)
                                .reduce(Money::plus)));
    }
}
