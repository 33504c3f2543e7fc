package io.gpuaas.cost.review;

import io.gpuaas.cost.page.Parts;
import io.gpuaas.cost.page.Shown;
import io.gpuaas.cost.page.Tag;
import io.gpuaas.cost.token.ModelLine;
import io.gpuaas.cost.token.TenantLine;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.quantity.Tokens;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The dearest served models, and the dearest tenants of any of them. */
record ModelsSection(Subject subject) {
    private static final int MOST_LISTED = 25;

    Tag section() {
        Tag section = Parts.section("models", "Models and tenants");
        if (subject.models().isEmpty()) {
            return section.add(
                    subject.fleet().isPresent()
                            ? Parts.missing(
                                    "No tokens were counted.",
                                    "Scrape vLLM, or give the gateway's access logs with --log.")
                            : Parts.missing(
                                    "No model was served by this part alone.",
                                    "The page for the whole fleet has all models."));
        }
        List<ModelLine> models = dearestFirst(subject.models(), ModelLine::cost, ModelLine::tokens);
        List<Tag> rows = new ArrayList<>();
        models.stream()
                .limit(MOST_LISTED)
                .forEach(it -> rows.add(Tag.of(
                        "tr",
                        Parts.rowHead(modelName(it.model())),
                        Parts.figures(
                                it.cost().isPresent() ? Shown.hours(it.gpuTime()) : Shown.UNKNOWN,
                                it.costPerMillionOutput()
                                        .map(cost -> Shown.decimals(cost.amount(), 4))
                                        .orElse(Shown.UNKNOWN)),
                        figures(List.of(it), ModelLine::cost, ModelLine::tokens))));
        if (models.size() > MOST_LISTED) {
            List<ModelLine> rest = models.subList(MOST_LISTED, models.size());
            rows.add(Tag.of(
                    "tr",
                    Parts.rowHead(Tag.of("em", "The other " + Texts.count(rest.size(), "model")))
                            .with("colspan", 3),
                    figures(rest, ModelLine::cost, ModelLine::tokens)));
        }
        return section.add(
                Parts.table(
                        "models",
                        rows,
                        Tag.of("th", "Model"),
                        Parts.figureHeads("GPU-hours", "Per million out", "Input tokens", "Output tokens", "Cost")),
                subject.fleet()
                        .map(it -> tenants(it.tenants()))
                        .orElseGet(() -> List.of(Parts.note(
                                "Tenants may be other teams, so only the page for the whole fleet lists them."))));
    }

    private static List<Tag> tenants(List<TenantLine> all) {
        if (all.stream().allMatch(it -> it.tenant().isEmpty())) {
            return List.of(Parts.missing(
                    "No tenant is known.",
                    "Scrape the Endpoint Picker, or give the gateway's access logs with --log."));
        }
        List<TenantLine> lines = dearestFirst(all, TenantLine::cost, TenantLine::tokens);
        List<Tag> rows = new ArrayList<>();
        lines.stream()
                .limit(MOST_LISTED)
                .forEach(it -> rows.add(Tag.of(
                        "tr",
                        Parts.rowHead(it.tenant().map(Parts::name).orElseGet(() -> Tag.of("em", "(unattributed)"))),
                        Tag.of("td.name", modelName(it.model())),
                        figures(List.of(it), TenantLine::cost, TenantLine::tokens))));
        if (lines.size() > MOST_LISTED) {
            List<TenantLine> rest = lines.subList(MOST_LISTED, lines.size());
            rows.add(Tag.of(
                    "tr",
                    Parts.rowHead(Tag.of("em", "The other " + Texts.count(rest.size(), "line")))
                            .with("colspan", 2),
                    figures(rest, TenantLine::cost, TenantLine::tokens)));
        }
        return List.of(
                Parts.table(
                        "tenants",
                        rows,
                        Tag.of("th", "Tenant"),
                        Tag.of("th", "Model"),
                        Parts.figureHeads("Input tokens", "Output tokens", "Cost")),
                Parts.note(
                        "A model's cost is split by output tokens. It is a part of what its team is billed, not an addition."));
    }

    private static Tag modelName(String name) {
        return name.isEmpty() ? Tag.of("em", "(none)") : Parts.name(name);
    }

    private static <T> List<T> dearestFirst(
            List<T> lines, Function<T, Optional<Money>> cost, Function<T, Tokens> tokens) {
        return lines.stream()
                .sorted(Comparator.comparing(
                                (T it) -> cost.apply(it).map(Money::amount).orElse(BigDecimal.ZERO))
                        .thenComparingLong(it -> tokens.apply(it).output())
                        .reversed())
                .toList();
    }

    /** A sum is unknown if any of its parts is. */
    private static <T> List<Tag> figures(List<T> lines, Function<T, Optional<Money>> cost, Function<T, Tokens> tokens) {
        Tokens sum = lines.stream().map(tokens).reduce(Tokens.NONE, Tokens::plus);
        return Parts.figures(
                Shown.count(sum.input()),
                Shown.count(sum.output()),
                lines.stream().map(cost).anyMatch(Optional::isEmpty)
                        ? Shown.UNKNOWN
                        : Shown.amount(lines.stream()
                                .map(cost)
                                .flatMap(Optional::stream)
                                .reduce(Money::plus)));
    }
}
