package io.gpuaas.cost.books;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.FindingTable;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.util.Currency;
import java.util.List;
import java.util.Optional;

/** What one payer owes for a period. It shows nothing of any other payer, or of the fleet, so that it can be sent as it is. */
public final class PayerStatement implements JsonResult {
    private final Optional<String> id;
    private final Window window;
    private final String payer;
    private final Currency currency;
    private final List<PayerLine> lines;
    private final List<Finding> findings;

    PayerStatement(
            Optional<String> id,
            Window window,
            String dimension,
            String payer,
            PayerLines all,
            List<Finding> findings) {
        if (!all.dimensions().contains(dimension)) {
            throw new BadInputException("The payer is the " + Texts.excerpt(dimension)
                    + ", and these lines are not grouped by that. Group by it, or name another payer in the policy.");
        }
        this.id = id;
        this.window = window;
        this.payer = payer;
        this.currency = all.currency();
        this.lines = all.lines().stream()
                .filter(line -> line.labels().getOrDefault(dimension, "").equals(payer))
                .toList();
        this.findings = FindingTable.withoutDetails(findings);
    }

    /** The closed statement or correction as of which these figures stand. Empty for an open period. */
    public Optional<String> id() {
        return id;
    }

    /** The period. */
    public Window window() {
        return window;
    }

    /** The payer's name, as it was asked for. */
    public String payer() {
        return payer;
    }

    /** The payer's lines. There are none if it had no use and no charge. */
    public List<PayerLine> lines() {
        return lines;
    }

    /** The sum of the lines. */
    public Money total() {
        return Sums.of(currency, lines, PayerLine::cost);
    }

    /** The codes of the findings on the whole statement, without the texts and amounts that tell of others. */
    public List<Finding> findings() {
        return findings;
    }

    /** Returns the lines, their total and the findings. */
    @Override
    public String toJson() {
        ObjectNode tree = Json.of(window, currency)
                .put("id", id.orElse(null))
                .put("payer", payer)
                .put("total", total().amount());
        ArrayNode all = tree.putArray("lines");
        lines.forEach(line -> LinesJson.writeWithKey(line, all.addObject()));
        return Json.print(Json.withFindings(tree, findings));
    }

    @Override
    public String toString() {
        return SafeText.printable(payer) + " owes " + total() + " for " + window;
    }
}
