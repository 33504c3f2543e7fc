package io.gpuaas.cost.policy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.amount.Sums;
import io.gpuaas.cost.document.Typed;
import io.gpuaas.cost.output.Yaml;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.document.Fields;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.TypedTime;
import java.math.BigDecimal;
import java.util.Currency;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A cost policy as YAML or JSON. */
final class PolicyFile {
    static final String WHAT = "a cost policy";
    static final List<String> KEYS = List.of("payer", "currency", "unallocated", "platform", "sharedCosts", "credits");

    private enum Within {
        FLEET,
        MODEL
    }

    private PolicyFile() {}

    static CostPolicy read(Fields top) {
        Optional<Currency> currency = top.optional("currency", Typed::currency);
        Function<String, Money> sum = text -> {
            if (!top.has("currency")) {
                throw new BadInputException("an amount needs a currency at the top of the file, such as currency: USD");
            }
            return Typed.sum(currency).apply(text);
        };
        ImmutableCostPolicy.Builder policy = ImmutableCostPolicy.builder();
        top.optional("payer", it -> it).ifPresent(policy::payer);
        top.mapping("unallocated", List.of("share", "within", "weights"), PolicyFile::readSharing)
                .ifPresent(policy::unallocated);
        top.mapping("platform", List.of("namespaces", "share", "within", "weights"), fields -> {
                    fields.requireFilled("namespaces");
                    policy.platformNamespaces(fields.values("namespaces", it -> it));
                    return fields.has("share") || fields.has("within") || fields.has("weights")
                            ? readSharing(fields)
                            : Optional.<Sharing>empty();
                })
                .ifPresent(policy::platform);
        policy.sharedCosts(top.list(
                "sharedCosts",
                List.of("name", "perMonth", "share", "weights", "from", "to"),
                fields -> readSharedCost(fields, sum)));
        policy.credits(top.list(
                "credits",
                List.of("reason", "from", "to", "where", "payer", "amount", "date"),
                fields -> readCredit(fields, sum)));
        return top.finish(policy::build);
    }

    private static Optional<Sharing> readSharing(Fields fields) {
        Optional<Sharing.Basis> basis = fields.required("share", "gpuHours", Choices.parser(Sharing.Basis.class));
        ImmutableSharing.Builder sharing = ImmutableSharing.builder()
                .isWithinModel(
                        fields.optional("within", Choices.parser(Within.class)).equals(Optional.of(Within.MODEL)));
        basis.ifPresent(sharing::basis);
        if (basis.equals(Optional.of(Sharing.Basis.WEIGHTS))) {
            sharing.weights(fields.pairs("weights", PolicyFile::weight));
        } else {
            fields.forbid("weights need share: weights", "weights");
        }
        return fields.build(sharing::build);
    }

    private static BigDecimal weight(String text) {
        return Sums.plain(Typed.number(text.replaceFirst("\\h*%$", "")));
    }

    private static Optional<SharedCost> readSharedCost(Fields fields, Function<String, Money> sum) {
        ImmutableSharedCost.Builder cost = ImmutableSharedCost.builder()
                .start(fields.optional("from", TypedTime::parse))
                .end(fields.optional("to", TypedTime::parse));
        fields.required("name", "Support", it -> it).ifPresent(cost::name);
        fields.required("perMonth", "3000", sum).ifPresent(cost::perMonth);
        readSharing(fields).ifPresent(cost::sharing);
        return fields.build(cost::build);
    }

    private static Optional<Credit> readCredit(Fields fields, Function<String, Money> sum) {
        ImmutableCredit.Builder credit = ImmutableCredit.builder();
        fields.required("reason", "Faulty card", it -> it).ifPresent(credit::reason);
        if (fields.has("amount")) {
            fields.forbid("a credit of an amount takes a payer and a date", "from", "to", "where");
            credit.amount(fields.optional("amount", sum)).payer(fields.required("payer", "search", it -> it));
            fields.required("date", "2026-09-10", TypedTime::parse).ifPresent(credit::start);
        } else {
            fields.forbid("a credit with no amount takes from, to and where", "payer", "date");
            fields.requireFilled("where");
            credit.conditions(fields.pairs("where", it -> it))
                    .end(fields.required("to", "2026-09-04", TypedTime::parse));
            fields.required("from", "2026-09-03", TypedTime::parse).ifPresent(credit::start);
        }
        return fields.build(credit::build);
    }

    static String write(CostPolicy policy) {
        ObjectNode tree = Json.object().put("payer", policy.payer());
        policy.currency().ifPresent(it -> tree.put("currency", it.getCurrencyCode()));
        write(policy.unallocated(), tree.putObject("unallocated"));
        if (!policy.platformNamespaces().isEmpty()) {
            Json.putTexts(
                    write(policy.platform(), tree.putObject("platform")), "namespaces", policy.platformNamespaces());
        }
        for (SharedCost cost : policy.sharedCosts()) {
            ObjectNode fields = tree.withArrayProperty("sharedCosts")
                    .addObject()
                    .put("name", cost.name())
                    .put("perMonth", cost.perMonth().amount());
            write(cost.sharing(), fields);
            cost.start().ifPresent(it -> fields.put("from", it.toString()));
            cost.end().ifPresent(it -> fields.put("to", it.toString()));
        }
        for (Credit credit : policy.credits()) {
            ObjectNode fields = tree.withArrayProperty("credits")
                    .addObject()
                    .put("reason", credit.reason())
                    .put(
                            credit.amount().isPresent() ? "date" : "from",
                            credit.start().toString());
            credit.end().ifPresent(it -> fields.put("to", it.toString()));
            credit.payer().ifPresent(it -> fields.put("payer", it));
            credit.amount().ifPresent(it -> fields.put("amount", it.amount()));
            credit.conditions()
                    .forEach((name, value) -> fields.withObjectProperty("where").put(name, value));
        }
        return Yaml.print(tree);
    }

    private static ObjectNode write(Sharing sharing, ObjectNode fields) {
        fields.put("share", Choices.nameOf(sharing.basis()));
        if (sharing.isWithinModel()) {
            fields.put("within", "model");
        }
        sharing.weights()
                .forEach((payer, weight) -> fields.withObjectProperty("weights").put(payer, weight));
        return fields;
    }
}
