package io.gpuaas.cost.invoice;

import io.gpuaas.cost.contract.PriceRule;
import io.gpuaas.cost.statement.PricedItem;
import io.gpuaas.model.hardware.CardModel;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The cards that one payer held at one agreed price, over time.
 *
 * @param parts in parts of a card
 * @param ofGroup the same before rules were applied by the hour
 */
record HeldUse(Group group, PricedItem item, Optional<PriceRule> rule, ExactSteps parts, ExactSteps ofGroup) {
    /**
     * What holdings have in common.
     *
     * @param values the payer, its parent at each level that has contracts, and the served model if tokens pay for it
     * @param unitsPerCard MIG instances to a card, or 1
     * @param views which of the rules' conditions hold
     */
    record Group(List<String> values, int item, BigDecimal unitsPerCard, Set<Integer> views) {}

    String payer() {
        return group.values.get(0);
    }

    String parent(int level) {
        return group.values.get(1 + level);
    }

    /** It is "" unless this time is paid for by tokens. */
    String servedModel() {
        return group.values.get(group.values.size() - 1);
    }

    BigDecimal listPerGpuHour() {
        BigDecimal rate = item.rate().perHour().amount();
        return item.rate().profile().isPresent() ? rate.multiply(group.unitsPerCard) : rate;
    }

    BigDecimal agreedPerGpuHour() {
        return listPerGpuHour().multiply(rule.map(PriceRule::factor).orElse(BigDecimal.ONE));
    }

    String sku() {
        return item.profile().map(it -> it + " on ").orElse("")
                + item.model().map(CardModel::name).orElse("unnamed cards")
                + item.pool().map(it -> " in " + it.name()).orElse("");
    }
}
