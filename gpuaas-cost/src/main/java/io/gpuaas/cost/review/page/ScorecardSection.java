package io.gpuaas.cost.review.page;

import io.gpuaas.cost.html.Tag;

/** The page's scorecard. Verdicts are written out, so that they do not depend on colour. */
record ScorecardSection(ReportData data) {
    Tag section() {
        return SectionParts.section("scorecard", "Scorecard")
                .add(data.fleet()
                        .map(it -> SectionParts.table(
                                "checks",
                                it.checks().stream().map(ScorecardSection::row).toList(),
                                Tag.of("th", "Check"),
                                Tag.of("th", "Verdict"),
                                Tag.of("th", "Evidence")))
                        .orElseGet(() -> SectionParts.missing(
                                "The checks judge the whole platform.", "They are on the page for the whole fleet.")));
    }

    private static Tag row(ReportData.CheckResult check) {
        Tag verdict = check.isPassed()
                .map(it -> it ? Tag.of("span.verdict.passed", "Passed") : Tag.of("span.verdict.failed", "Failed"))
                .orElseGet(() -> Tag.of("span.verdict", "Not measurable"));
        return SectionParts.row(check.title(), Tag.of("td", verdict), Tag.of("td.name", check.evidence()));
    }
}
