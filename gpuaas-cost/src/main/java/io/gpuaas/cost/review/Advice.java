package io.gpuaas.cost.review;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.output.Rows;
import io.gpuaas.cost.review.advice.RankedChanges;
import io.gpuaas.cost.review.explanation.Phrases;
import io.gpuaas.cost.review.page.ReviewScope;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Changes, ranked by the money that each would have saved in the window. No GPU time is saved twice: each holder gets
 * only its best change, and capacity is planned for the demand that remains. Immutable.
 */
public final class Advice implements JsonResult {
    /** The version of the JSON format, which {@link FollowUp} reads a month later. */
    static final int FORMAT = 1;

    private final Review review;
    private final RankedChanges ranked;
    private final List<Change> changes;

    Advice(Review review) {
        this.review = review;
        this.ranked = review.rankChanges();
        this.changes = ranked.changes().stream().map(Change::of).toList();
    }

    /** The greatest saving first. A healthy fleet has none. */
    public List<Change> changes() {
        return changes;
    }

    /** By each value of a label, such as {@code team}, the changes that concern it alone. They are sentences for its invoice. */
    public Map<String, List<String>> byPayer(String label) {
        Map<String, List<String>> sentences = new TreeMap<>();
        ReviewScope.changesBy(label, review.diagnosis.jobs(), ranked.changes())
                .forEach((payer, own) -> sentences.put(
                        payer,
                        own.stream()
                                .map(it ->
                                        it.summary() + " At list prices it saves " + Phrases.money(it.saving()) + ".")
                                .toList()));
        return Collections.unmodifiableMap(sentences);
    }

    /** The sum of the savings. It leaves out {@link Change.Kind#QUOTA}, which saves waiting and lowers no bill. */
    public Money saving() {
        return RankedChanges.savingOf(ranked.changes(), review.rates.currency());
    }

    /** Allocation (A), utilization (U) and effective utilization (E) in the reviewed window. */
    public Ratios before() {
        return Ratios.of(review.usage);
    }

    /**
     * A, U and E with all changes made and the same work done. Freed cards count as unallocated, unless they are given
     * up. Each is capped at 1: U could slightly exceed it, as work in the time that an idle timeout frees still counts
     * as done.
     */
    public Ratios promised() {
        return Ratios.of(ranked.promised());
    }

    /**
     * Compares this window's A, U and E with what earlier advice promised. The file holds that advice's {@link
     * #toJson}.
     *
     * @throws BadInputException if it is no such file, or its window is not over when this one begins
     */
    public FollowUp since(Path earlier) {
        return FollowUp.read(earlier, review.ledger.window(), before());
    }

    /** The review's findings, and reasons why some advice could not be given. */
    public List<Finding> findings() {
        return ranked.findings();
    }

    private Rows rows() {
        Rows rows = new Rows(List.of(), "kind", "subject", "summary", "gpuHours", "saving");
        changes.forEach(it -> rows.add(
                Map.of(),
                Choices.nameOf(it.kind()),
                it.subject(),
                it.summary(),
                it.gpuTime().hours(),
                it.saving()));
        return rows;
    }

    /** Returns each change with its evidence, assumptions and patch, followed by the findings. */
    public String toTable() {
        StringBuilder text = new StringBuilder(
                changes.isEmpty()
                        ? "No change is advised for " + review.ledger.window() + ".\n"
                        : Texts.count(changes.size(), "change") + " for " + review.ledger.window() + ", saving "
                                + Phrases.money(saving())
                                + (changes.stream().anyMatch(it -> it.kind() == Change.Kind.QUOTA)
                                        ? " and some waiting"
                                        : "")
                                + "\nBefore:   " + before() + "\nPromised: " + promised() + "\n");
        int rank = 0;
        for (Change change : changes) {
            text.append('\n')
                    .append(++rank)
                    .append(". ")
                    .append(SafeText.printable(change.summary()))
                    .append("\n   Saves ")
                    .append(Phrases.money(change.saving()))
                    .append(", ")
                    .append(Phrases.hours(change.gpuTime().hours().doubleValue()))
                    .append(".\n");
            change.evidence()
                    .forEach(it -> text.append("   Seen: ")
                            .append(SafeText.printable(it))
                            .append('\n'));
            change.assumptions()
                    .forEach(it -> text.append("   Assumed: ")
                            .append(SafeText.printable(it))
                            .append('\n'));
            // Not indented, so that a here-document can be pasted.
            text.append('\n');
            change.patch()
                    .lines()
                    .forEach(it -> text.append(SafeText.printable(it)).append('\n'));
        }
        return text + FindingTable.format(findings());
    }

    /** Returns the advice as JSON. Save it to use with {@link #since} later. */
    @Override
    public String toJson() {
        ObjectNode tree = Json.of(review.ledger.window(), review.rates.currency())
                .put("adviceFormat", FORMAT)
                .put("saving", saving().amount());
        before().putIn(tree.putObject("before"));
        promised().putIn(tree.putObject("promised"));
        JsonNode all = rows().putIn(tree, "changes").path("changes");
        for (int i = 0; i < changes.size(); i++) {
            ObjectNode own =
                    ((ObjectNode) all.get(i)).put("patch", changes.get(i).patch());
            Json.putTexts(own, "evidence", changes.get(i).evidence());
            Json.putTexts(own, "assumptions", changes.get(i).assumptions());
        }
        return Json.print(Json.withFindings(tree, findings()));
    }

    /** Returns a row for each change, without its evidence and patch. */
    public String toCsv() {
        return rows().csv(review.rates.currency());
    }

    @Override
    public String toString() {
        return toTable();
    }
}
