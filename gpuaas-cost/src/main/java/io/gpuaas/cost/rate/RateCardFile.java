package io.gpuaas.cost.rate;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.document.Typed;
import io.gpuaas.cost.output.Yaml;
import io.gpuaas.model.document.Choices;
import io.gpuaas.model.document.Fields;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.text.TypedTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** A rate card as YAML or JSON. */
final class RateCardFile {
    static final String WHAT = "a rate card";
    static final List<String> KEYS = List.of("currency", "default", "rates", "pools");

    private static final List<String> RATE_KEYS = List.of("model", "perHour", "from", "profile", "pool", "option");

    private record Listed(Rate rate, String place) {}

    private final Map<List<Object>, Listed> listed = new LinkedHashMap<>();
    private final Function<String, Money> price;

    private RateCardFile(Function<String, Money> price) {
        this.price = price;
    }

    static RateCard read(Fields card) {
        RateCardFile file = new RateCardFile(Typed.money(card.required("currency", "USD", Typed::currency)));
        card.optional("default", file.price).ifPresent(price -> file.add(Rate.ofAnyModel(price), card));
        card.list("rates", RATE_KEYS, file::readRate);
        List<NodePool> pools =
                card.list("pools", List.of("name", "option", "nodes", "clusters", "labels"), RateCardFile::readPool);
        if (file.listed.isEmpty() && card.isSound()) {
            card.fault("rates", "there are none, and no default; list a model and its perHour");
        }
        return card.finish(() -> ImmutableRateCard.builder()
                .rates(file.listed.values().stream().map(Listed::rate).toList())
                .pools(pools)
                .build());
    }

    private Optional<Rate> readRate(Fields fields) {
        Function<String, Optional<CardModel>> model =
                text -> Optional.of(text).filter(it -> !it.equals("*")).map(CardModel::of);
        ImmutableRate.Builder rate = ImmutableRate.builder()
                .model((fields.has("pool") || fields.has("option")
                                ? fields.optional("model", model)
                                : fields.required("model", "NVIDIA H100 80GB HBM3", model))
                        .flatMap(it -> it))
                .profile(fields.optional("profile", MigProfile::of))
                .typedStart(fields.optional("from", TypedTime::parse))
                .pool(fields.optional("pool", it -> it))
                .option(fields.optional("option", Choices.parser(PurchaseOption.class)));
        fields.required("perHour", "2.50", price).ifPresent(rate::perHour);
        return fields.build(() -> add(rate.build(), fields));
    }

    private Rate add(Rate rate, Fields fields) {
        Listed earlier = listed.putIfAbsent(rate.identity(), new Listed(rate, fields.place()));
        if (earlier != null && !earlier.rate().equals(rate)) {
            throw new BadInputException("a duplicate of " + earlier.place()
                    + " with another price; remove one, or give the newer a later from date");
        }
        return rate;
    }

    private static Optional<NodePool> readPool(Fields fields) {
        fields.requireFilled("nodes", "clusters", "labels");
        if (fields.isSound() && !fields.has("nodes") && !fields.has("clusters") && !fields.has("labels")) {
            fields.fault("nodes", "missing; name nodes, clusters or labels, or write nodes: \"*\" for every card");
        }
        ImmutableNodePool.Builder pool = ImmutableNodePool.builder()
                .option(fields.optional("option", Choices.parser(PurchaseOption.class))
                        .orElse(PurchaseOption.ON_DEMAND))
                .nodes(fields.values("nodes", it -> it))
                .clusters(fields.values("clusters", it -> it))
                .labels(fields.pairs("labels", it -> it));
        fields.required("name", "burst", it -> it).ifPresent(pool::name);
        return fields.build(pool::build);
    }

    static String write(RateCard card) {
        ObjectNode tree = Json.object().put("currency", card.currency().getCurrencyCode());
        for (NodePool pool : card.pools()) {
            ObjectNode fields = tree.withArrayProperty("pools")
                    .addObject()
                    .put("name", pool.name())
                    .put("option", Choices.nameOf(pool.option()));
            Json.putTexts(
                    fields,
                    "nodes",
                    pool.nodes().isEmpty()
                                    && pool.clusters().isEmpty()
                                    && pool.labels().isEmpty()
                            ? List.of("*")
                            : pool.nodes());
            Json.putTexts(fields, "clusters", pool.clusters());
            pool.labels()
                    .forEach(
                            (name, value) -> fields.withObjectProperty("labels").put(name, value));
        }
        for (Rate rate : card.rates()) {
            ObjectNode fields = tree.withArrayProperty("rates")
                    .addObject()
                    .put("model", rate.model().map(CardModel::name).orElse("*"))
                    .put("perHour", rate.perHour().amount());
            rate.typedStart().ifPresent(it -> fields.put("from", it.toString()));
            rate.profile().ifPresent(it -> fields.put("profile", it.toString()));
            rate.pool().ifPresent(it -> fields.put("pool", it));
            rate.option().ifPresent(it -> fields.put("option", Choices.nameOf(it)));
        }
        return Yaml.print(tree);
    }
}
