package io.gpuaas.cost.invoice;

import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.LargestRemainder;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Supplier;
import org.immutables.value.Value;

/** A quantity times a unit price, rounded once. */
@Value.Immutable
public abstract class InvoiceLine implements JsonResult {
    InvoiceLine() {}

    /** What a line is for. Later releases may add kinds. */
    public enum Kind {
        /** Committed GPU-hours, used or not. */
        COMMITMENT,
        /** GPU time that a commitment pays for, so its amount is zero. */
        COVERED,
        /** GPU time that no commitment covers. */
        GPU,
        /** Tokens of a served model. */
        TOKENS,
        /** The cores that GPU pods requested. */
        CPU,
        /** The memory that GPU pods requested. */
        MEMORY,
        /** Other metered use, such as storage. */
        OTHER,
        /** A cost that the cost policy passes on. */
        POLICY,
        /** What the cost policy gives back. It is negative. */
        CREDIT,
        /** The markup on the lines above it. */
        MARKUP,
        /** What tops the subtotal up to the minimum. */
        MINIMUM
    }

    static ImmutableInvoiceLine.Builder priced(
            Kind kind, String description, BigDecimal quantity, String unit, Money unitPrice) {
        return ImmutableInvoiceLine.builder()
                .kind(kind)
                .description(description)
                .quantity(Decimals.shown(quantity))
                .unit(unit)
                .unitPrice(unitPrice)
                .amount(Decimals.amount(unitPrice.currency(), unitPrice.amount().multiply(quantity)));
    }

    static InvoiceLine ofAmount(Kind kind, String description, Money amount) {
        return priced(kind, description, BigDecimal.ONE, "period", amount).build();
    }

    /** What it is for, by which {@link Invoice#amount} sums. */
    public abstract Kind kind();

    /** What the document calls it. The words may change between releases. */
    public abstract String description();

    /** To nine decimals. It is negative where a correction takes a line back. */
    public abstract BigDecimal quantity();

    /** Such as {@code GPU-hours}, {@code instance-hours} or {@code million tokens}. */
    public abstract String unit();

    /** It may be finer than a cent. */
    public abstract Money unitPrice();

    /** In the currency's smallest unit. */
    public abstract Money amount();

    /** Present for GPU time, covered or not. */
    public abstract Optional<GpuUse> gpuUse();

    /** The {@linkplain CommitmentUse#name name} of the payer's own commitment that it is for, or that covers it. */
    public abstract Optional<String> commitment();

    @Value.Auxiliary
    abstract Optional<Supplier<Map<String, BigDecimal>>> podWeights();

    /**
     * The quantity of each pod or job, largest first. They sum to the line's. It is empty for a line that no pod causes, and
     * for an invoice that was read from the books. The first call reads the ledger, once for all payers.
     */
    public Map<String, BigDecimal> byPod() {
        List<Map.Entry<String, BigDecimal>> weights =
                podWeights().map(Supplier::get).orElse(Map.of()).entrySet().stream()
                        .filter(it -> Decimals.shown(it.getValue()).signum() > 0)
                        .sorted(Map.Entry.<String, BigDecimal>comparingByValue()
                                .reversed()
                                .thenComparing(Map.Entry.comparingByKey()))
                        .toList();
        Map<String, BigDecimal> quantities = new LinkedHashMap<>();
        if (!weights.isEmpty()) {
            Iterator<BigDecimal> parts = LargestRemainder.split(
                            quantity().movePointRight(9),
                            weights.stream()
                                    .map(it -> Decimals.shown(it.getValue()))
                                    .toList())
                    .iterator();
            weights.forEach(
                    it -> quantities.put(it.getKey(), Texts.trimmed(parts.next().movePointLeft(9))));
        }
        return Collections.unmodifiableMap(quantities);
    }

    /** Returns the calculation, and then each pod's quantity. */
    public String explain() {
        StringJoiner text = new StringJoiner("\n  ", "", "\n").add(toString());
        gpuUse().filter(it -> !it.listPrice().equals(unitPrice()))
                .ifPresent(it -> text.add("The rate card's price is " + it.listPrice() + "."));
        byPod().forEach((pod, quantity) ->
                text.add(SafeText.printable(pod + ": " + Texts.grouped(quantity) + " " + unit())));
        return text.toString();
    }

    InvoiceLine reversed() {
        return ImmutableInvoiceLine.builder()
                .from(this)
                .quantity(quantity().negate())
                .amount(Sums.negated(amount()))
                .gpuUse(gpuUse().map(it -> ImmutableGpuUse.builder()
                        .from(it)
                        .gpuHours(it.gpuHours().negate())
                        .build()))
                .build();
    }

    /** Equal for lines that charge the same, however a release words them. */
    List<Object> figures() {
        return List.of(kind(), Texts.trimmed(quantity()), unitPrice(), amount());
    }

    /** Returns it as it stands in its invoice's JSON. */
    @Override
    public String toJson() {
        return Json.compact(InvoiceJson.write(this, Json.object()));
    }

    @Override
    public String toString() {
        return SafeText.printable(description() + ": " + Texts.grouped(quantity()) + " " + unit() + " x " + unitPrice()
                + " = " + amount());
    }
}
