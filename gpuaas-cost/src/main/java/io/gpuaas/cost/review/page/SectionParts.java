package io.gpuaas.cost.review.page;

import io.gpuaas.cost.html.Tag;
import io.gpuaas.model.text.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The pieces that sections share. */
final class SectionParts {
    private SectionParts() {}

    static Tag section(String id, String title) {
        return Tag.of("section", Tag.of("h2", title)).with("id", id);
    }

    static Tag missing(String what, String remedy) {
        return Tag.of("p.missing", Tag.of("strong", what), " ", remedy);
    }

    static Tag note(Object... words) {
        return Tag.of("p.note", words);
    }

    /** Isolates a name, so that right-to-left text cannot reorder its neighbours. */
    static Tag name(String name) {
        return Tag.of("bdi", name);
    }

    static Tag rowHead(Object... content) {
        return Tag.of("th", content).with("scope", "row");
    }

    static Tag row(Object head, Object... cells) {
        return Tag.of("tr", rowHead(head)).add(cells);
    }

    static Tag sumRow(String head, Object... cells) {
        return Tag.of("tr.sum", rowHead(head)).add(cells);
    }

    /** A row for each of the first {@code max} items, and one row for all the rest. */
    static <T> List<Tag> rows(List<T> items, int max, Function<T, Tag> row, Function<List<T>, Tag> rest) {
        List<Tag> rows = new ArrayList<>(items.stream().limit(max).map(row).toList());
        if (items.size() > max) {
            rows.add(rest.apply(items.subList(max, items.size())));
        }
        return rows;
    }

    static Tag others(List<?> rest, String noun) {
        return Tag.of("em", "The other " + Texts.count(rest.size(), noun));
    }

    static List<Tag> figures(String... figures) {
        return Stream.of(figures)
                .map(it -> Tag.of(it.equals(FigureFormats.UNKNOWN) ? "td.figure.unknown" : "td.figure", it))
                .toList();
    }

    static List<Tag> figureHeads(String... names) {
        return Stream.of(names).map(it -> Tag.of("th.figure", it)).toList();
    }

    static Tag table(String kind, List<?> rows, Object... heads) {
        return Tag.of("div.wide", Tag.of("table." + kind, Tag.of("thead", Tag.of("tr", heads)), Tag.of("tbody", rows)));
    }

    /** Hidden from screen readers, since the same figures are beside the bars. */
    static Tag bars(Object... bars) {
        return Tag.of("td.bars", Tag.of("svg", bars).with("aria-hidden", true));
    }

    /** {@code from} and {@code to} are fractions of the full width. */
    static Tag bar(String kind, double from, double to) {
        return Tag.of("rect." + kind)
                .with("x", across(from))
                .with("width", across(to - from))
                .with("height", kind.equals("unread") ? "25%" : "100%")
                .with("y", kind.equals("unread") ? "37%" : "0");
    }

    static String across(double part) {
        return FigureFormats.coordinate(Double.isFinite(part) ? 100 * Math.max(0, Math.min(1, part)) : 0) + "%";
    }

    static Tag key(String kind, String words) {
        return Tag.of("span", Tag.of("svg.swatch", bar(kind, 0, 1)).with("aria-hidden", true), words);
    }
}
