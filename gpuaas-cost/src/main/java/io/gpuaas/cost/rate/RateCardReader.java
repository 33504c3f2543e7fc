package io.gpuaas.cost.rate;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.internal.TypedTime;
import io.gpuaas.model.quantity.Money;
import java.util.Currency;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns a file's nodes into a rate card. It reads on past a fault, to find the others. */
final class RateCardReader {
    private static final List<String> CARD_KEYS = List.of("currency", "default", "rates");
    private static final List<String> RATE_KEYS = List.of("model", "perHour", "from", "profile");

    /** Stands in while the rest of a file with no valid currency is checked. */
    private static final Currency STAND_IN = Currency.getInstance("USD");

    private record Entry(Rate rate, String path, Node node) {}

    private final String file;
    private final Faults faults;
    private final Map<List<Object>, Entry> entries = new LinkedHashMap<>();
    private @Nullable Currency currency;

    RateCardReader(String file) {
        this.file = file;
        this.faults = new Faults(file);
    }

    RateCard read(Node root) {
        if (root.kind() != Node.Kind.MAPPING) {
            throw new BadInputException(file + ": it is " + root.kind().description + ", but a rate card is a YAML or"
                    + " JSON mapping with the keys " + String.join(", ", CARD_KEYS));
        }
        Fields card = new Fields(root, "", CARD_KEYS, faults);
        currency = card.required("currency", "USD", RateCardReader::currency).orElse(null);
        card.optional("default", this::price)
                .ifPresent(price -> add(new Entry(Rate.ofAnyModel(price), "default", root)));
        List<Node> rates =
                card.node("rates", Node.Kind.LIST).map(Node::children).orElse(List.of());
        for (int i = 0; i < rates.size(); i++) {
            Node node = rates.get(i);
            String path = "rates[" + i + "]";
            if (node.kind() != Node.Kind.EMPTY && faults.require(node, path, Node.Kind.MAPPING)) {
                readRate(node, path);
            }
        }
        if (entries.isEmpty() && faults.count() == 0) {
            faults.add(root, "rates", "there are none, and no default; list a model and its perHour");
        }
        faults.throwIfAny();
        return RateCard.of(entries.values().stream().map(Entry::rate).toList());
    }

    private void readRate(Node node, String path) {
        int faultsBefore = faults.count();
        Fields fields = new Fields(node, path, RATE_KEYS, faults);
        Optional<CardModel> model = fields.required("model", "NVIDIA H100 80GB HBM3", CardModel::of);
        Optional<Money> perHour = fields.required("perHour", "2.50", this::price);
        Optional<MigProfile> profile = fields.optional("profile", MigProfile::of);
        Optional<TypedTime> start = fields.optional("from", TypedTime::parse);
        if (faults.count() == faultsBefore) {
            Rate rate = ImmutableRate.builder()
                    .model(model)
                    .perHour(perHour.orElseThrow())
                    .profile(profile)
                    .typedStart(start)
                    .build();
            add(new Entry(rate, path, node));
        }
    }

    private void add(Entry entry) {
        Entry earlier = entries.putIfAbsent(entry.rate().slot(), entry);
        if (earlier != null && !earlier.rate().equals(entry.rate())) {
            faults.add(
                    entry.node(),
                    entry.path(),
                    "a duplicate of " + earlier.path() + " on line "
                            + earlier.node().line()
                            + " with another price; remove one, or give the newer a later from date");
        }
    }

    private Money price(String text) {
        return Money.of(Objects.requireNonNullElse(currency, STAND_IN), TypedPrice.parse(text, currency));
    }

    static Currency currency(String code) {
        try {
            return Money.zero(Currency.getInstance(code.toUpperCase(Locale.ROOT)))
                    .currency();
        } catch (IllegalArgumentException e) {
            throw new BadInputException("'" + Texts.excerpt(code) + "' is no ISO 4217 currency code, such as USD", e);
        }
    }
}
