package io.gpuaas.cost.owning;

import io.gpuaas.cost.amount.Require;
import io.gpuaas.cost.document.Typed;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.document.Fields;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.quantity.Money;
import java.util.Currency;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The work that one model's cards do, and the other ways to get it done. */
record SourcingInputs(
        CardModel model, double utilization, Optional<Yield> job, Optional<Yield> tokens, List<Offer> offers) {
    static final List<String> KEYS = List.of("model", "utilization", "job", "tokens", "offers");
    static final String OWN = "Own";
    private static final int MAX_OFFERS = 20;

    /** A job's GPU-hours, or a busy card's tokens a second, and the share of jobs that fail or tokens that are rejected. */
    record Yield(double size, double lost) {}

    /** The price is per hour, or per million tokens for an API. {@code lost} overrides that of the owned cards' {@link Yield}. */
    record Offer(
            String name, SourcingOption.Kind kind, Money price, Money perMonth, double idle, Optional<Double> lost) {}

    SourcingInputs at(double utilization) {
        return new SourcingInputs(model, Require.within("The utilization", utilization, 0.001, 1), job, tokens, offers);
    }

    static Optional<SourcingInputs> read(
            Fields fields, Optional<Currency> currency, Optional<List<Purchase>> purchases) {
        List<CardModel> models = Purchase.modelsOf(purchases.orElse(List.of()));
        Function<String, CardModel> purchased = text -> TcoFile.purchased(text, purchases);
        Optional<CardModel> model = (models.size() > 1
                        ? fields.required("model", models.get(0).name(), purchased)
                        : fields.optional("model", purchased))
                .or(() -> models.stream().findFirst());
        Optional<Double> utilization =
                fields.required("utilization", "60%", text -> Require.within("It", Typed.ratio(text), 0.001, 1));
        Optional<Yield> job = yieldOf(fields, "job", "gpuHours", "failed");
        Optional<Yield> tokens = yieldOf(fields, "tokens", "perSecond", "rejected");
        Set<String> names = new HashSet<>(Set.of(OWN));
        fields.limit(MAX_OFFERS, "offers");
        List<Offer> offers = fields.list(
                "offers",
                List.of("name", "kind", "perHour", "perMillionTokens", "perMonth", "idle", "failed", "rejected"),
                offer -> offer(offer, fields, currency, names));
        return model.flatMap(
                it -> fields.build(() -> new SourcingInputs(it, utilization.orElseThrow(), job, tokens, offers)));
    }

    private static double shareLost(String text) {
        return Require.within("It", Typed.ratio(text), 0, 0.99);
    }

    private static Optional<Yield> yieldOf(Fields parent, String name, String sizeKey, String lostKey) {
        return parent.mapping(name, List.of(sizeKey, lostKey), fields -> {
            Optional<Double> size =
                    fields.required(sizeKey, "100", text -> Require.within("It", Typed.number(text), 1e-6, 1e9));
            double lost = fields.optional(lostKey, SourcingInputs::shareLost).orElse(0.0);
            return fields.build(() -> new Yield(size.orElseThrow(), lost));
        });
    }

    private static Optional<Offer> offer(Fields fields, Fields parent, Optional<Currency> currency, Set<String> names) {
        return fields.required("kind", "rent", Choices.parser(SourcingOption.Kind.class))
                .flatMap(kind -> {
                    boolean isApi = kind == SourcingOption.Kind.API;
                    String name = fields.optional("name", String::strip).orElse(Choices.nameOf(kind));
                    if (kind == SourcingOption.Kind.OWN) {
                        fields.fault("kind", "what is owned stands under purchases");
                    }
                    if (!names.add(name)) {
                        fields.fault("name", "give each offer a name of its own");
                    }
                    if (isApi) {
                        fields.forbid("an API is paid by the token", "perHour", "idle", "failed");
                    } else {
                        fields.forbid("it is for kind: api", "perMillionTokens", "rejected");
                    }
                    if (kind == SourcingOption.Kind.RESERVE) {
                        fields.forbid("reserved cards are used as owned ones are", "idle", "failed");
                    }
                    if (isApi && !parent.has("tokens")) {
                        fields.fault("kind", "an API needs tokens: {perSecond: ...} under compare");
                    }
                    if (!parent.has("job")) {
                        fields.forbid("it needs job: {gpuHours: ...} under compare", "failed");
                    }
                    Optional<Money> price =
                            fields.required(isApi ? "perMillionTokens" : "perHour", "2.50", Typed.money(currency));
                    Money perMonth = fields.optional("perMonth", Typed.sum(currency))
                            .orElseGet(() -> Typed.sum(currency).apply("0"));
                    double idle =
                            fields.optional("idle", SourcingInputs::shareLost).orElse(0.0);
                    Optional<Double> lost = fields.optional(isApi ? "rejected" : "failed", SourcingInputs::shareLost);
                    return fields.build(() -> new Offer(name, kind, price.orElseThrow(), perMonth, idle, lost));
                });
    }
}
