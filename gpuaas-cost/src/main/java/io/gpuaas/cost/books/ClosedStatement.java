package io.gpuaas.cost.books;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.output.FindingsJson;
import io.gpuaas.cost.output.Yaml;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.io.SmallFiles;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Internal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Currency;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A period's figures as they were issued, or a correction of them. It records its inputs and never changes, and the
 * same inputs give the same bytes.
 */
public final class ClosedStatement implements JsonResult {
    private final ObjectNode tree;
    private final Window window;
    private final PayerLines own;
    private final PayerLines standing;

    ClosedStatement(ObjectNode tree) {
        this.tree = tree;
        this.window = Window.of(Instant.parse(text("from")), Instant.parse(text("to")))
                .withZone(ZoneId.of(text("zone")).normalized());
        List<String> by = Json.each(tree.required("by")).map(JsonNode::asText).toList();
        Currency currency = Currency.getInstance(text("currency"));
        this.own = LinesJson.read(tree, by, currency);
        this.standing = tree.has("standing") ? LinesJson.read(tree.required("standing"), by, currency) : own;
    }

    private String text(String field) {
        return tree.required(field).asText();
    }

    /**
     * Freezes the figures with their inputs, and writes nothing. {@link StatementFolder#close} also keeps the statement.
     *
     * @throws BadInputException if the period is not over, the ledger is provisional or narrowed, the policy moves cost and
     *     lines lack the payer, a holder is {@linkplain Chargeback#allowUnsized unsized}, or a source is {@linkplain
     *     Chargeback#allowPartial partial}
     */
    public static ClosedStatement of(Chargeback chargeback) {
        return close(chargeback, Optional.empty());
    }

    /**
     * As {@link #of(Chargeback)}, and also refuses a period with no payers after one that had some, as when an ownership
     * map was forgotten.
     *
     * @param earlierPeriod the latest statement of the period before
     */
    public static ClosedStatement of(Chargeback chargeback, ClosedStatement earlierPeriod) {
        return close(chargeback, Optional.of(earlierPeriod));
    }

    static ClosedStatement close(Chargeback chargeback, Optional<ClosedStatement> earlierPeriod) {
        ObjectNode head = ClosedFile.head(chargeback, 0);
        chargeback.checks.checkClose(chargeback, earlierPeriod);
        return ClosedFile.seal(LinesJson.write(chargeback.sheet, head), chargeback);
    }

    /** Refuses a file that is no closed statement, was changed, or is of a later format. */
    public static ClosedStatement read(Path file) {
        return ClosedFile.parse(file.toString(), SmallFiles.read(file, ClosedFile.MAX_MEBIBYTES));
    }

    /** Reads what {@link #toJson} gave, in any order of keys and any spacing, as from a jsonb column. It refuses what {@link #read} does. */
    public static ClosedStatement parse(String json) {
        return ClosedFile.parse("The statement", json.getBytes(UTF_8));
    }

    /** As {@link #read}, for a file that a store has. */
    @Internal
    public static ClosedStatement parse(String file, byte[] bytes) {
        return ClosedFile.parse(file, bytes);
    }

    /**
     * Returns the next correction: the recomputed figures, less this statement and all before it. It is empty if
     * nothing differs. Call it on the latest statement of the period.
     *
     * @throws BadInputException if the period, currency or grouping is another, or if something differs and {@link
     *     #of(Chargeback)} would refuse the figures, or they have lost payers or a source's time since this statement
     */
    public Optional<ClosedStatement> correct(Chargeback recomputed, String reason) {
        Optional<ClosedStatement> correction = differenceTo(recomputed, reason);
        correction.ifPresent(it -> recomputed.checks.checkCorrection(recomputed, this));
        return correction;
    }

    Optional<ClosedStatement> differenceTo(Chargeback recomputed, String reason) {
        ObjectNode next = ClosedFile.head(recomputed, number() + 1)
                .put("reason", Require.text("A correction's reason", reason))
                .put("previous", sha256());
        for (String field : List.of("from", "to", "zone", "currency", "by")) {
            if (!next.required(field).equals(tree.required(field))) {
                throw new BadInputException(id() + " was closed with " + field + " " + tree.required(field)
                        + ", and a correction cannot change that to " + next.required(field));
            }
        }
        if (!recomputed.policy.payer().equals(payer())) {
            throw new BadInputException(id() + " was closed with the payer " + Texts.excerpt(payer())
                    + ", and a correction cannot change that");
        }
        PayerLines change = recomputed.sheet.minus(standing);
        if (change.isEmpty()) {
            return Optional.empty();
        }
        LinesJson.write(recomputed.sheet, LinesJson.write(change, next).putObject("standing"));
        return Optional.of(ClosedFile.seal(next, recomputed));
    }

    /** Such as {@code statement-2026-09} or {@code statement-2026-09.correction-1}. */
    public String id() {
        return text("id");
    }

    /** 0 as issued, and from 1 for corrections. */
    public int number() {
        return tree.required("number").asInt();
    }

    /** Present for a correction. */
    public Optional<String> reason() {
        return Optional.ofNullable(tree.path("reason").textValue());
    }

    /** The period, which is the same in all its corrections. */
    public Window window() {
        return window;
    }

    /** What the lines are grouped by. */
    public List<String> dimensions() {
        return own.dimensions();
    }

    /** The whole rate card that these figures were worked out with. */
    public RateCard rates() {
        return RateCard.parse(Yaml.print(tree.requiredAt("/inputs/rates")));
    }

    /** The whole policy that these figures were worked out with. */
    public CostPolicy policy() {
        return CostPolicy.parse(Yaml.print(tree.requiredAt("/inputs/policy")));
    }

    /** The payers' lines. A correction has only those that changed, each with its change. */
    public List<PayerLine> lines() {
        return own.lines();
    }

    /** Returns the line with these values, one for each dimension. The empty string stands for a missing label. */
    public PayerLine line(String... values) {
        return own.line(values);
    }

    /** As {@link #line}, and empty if there is no such line. */
    public Optional<PayerLine> findLine(String... values) {
        return own.find(values);
    }

    /** One payer's {@linkplain #standingLines standing lines}, with nothing of the others or the platform. */
    public PayerStatement forPayer(String name) {
        return new PayerStatement(Optional.of(id()), window, payer(), name, standing, findings());
    }

    /** What no payer pays. In a correction, it is the change in that. */
    public PayerLine platform() {
        return own.platform();
    }

    /** The sum of the payers' lines and the platform's line. */
    public Money total() {
        return own.total();
    }

    /** The payers' lines with this correction and all before it applied. */
    public List<PayerLine> standingLines() {
        return standing.lines();
    }

    /** The issued total, plus this correction and all before it. */
    public Money standingTotal() {
        return standing.total();
    }

    private String payer() {
        return tree.requiredAt("/inputs/policy/payer").asText();
    }

    /** The findings at the time of closing. */
    public List<Finding> findings() {
        return FindingsJson.read(tree, id());
    }

    /** The digest of all else in the file. Keep it elsewhere to prove later what was issued. */
    public String sha256() {
        return text("sha256");
    }

    boolean follows(ClosedStatement earlier) {
        return earlier.sha256().equals(tree.path("previous").textValue());
    }

    /** Returns the file's text. */
    @Override
    public String toJson() {
        return Json.print(tree);
    }

    /** Returns the lines, the platform's and the total, and what the findings put in doubt, aligned for a terminal. */
    public String toTable() {
        return id() + " for " + window + ", in " + own.currency()
                + reason().map(it -> "\nReason: " + SafeText.printable(it)).orElse("") + "\n\n" + own.table()
                + FindingTable.format(findings());
    }

    /** Returns every line's entries. */
    public String explain() {
        return own.explain();
    }

    /** Returns the lines and the platform's, safe to open in a spreadsheet. */
    public String toCsv() {
        return own.csv();
    }

    /** Returns FOCUS 1.2 CSV, with {@code gpuaas} as the account and the issuer. */
    public String toFocus() {
        return toFocus(FocusCsv.DEFAULT_NAME, FocusCsv.DEFAULT_NAME);
    }

    /** Returns FOCUS 1.2 CSV with a row for each entry, and {@link #id} as the invoice. */
    public String toFocus(String account, String issuer) {
        return new FocusCsv(window, payer(), account, issuer).of(own, id(), number() > 0);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ClosedStatement that && sha256().equals(that.sha256());
    }

    @Override
    public int hashCode() {
        return sha256().hashCode();
    }

    @Override
    public String toString() {
        return id() + ": " + total() + " in " + Texts.count(lines().size(), "line");
    }
}
