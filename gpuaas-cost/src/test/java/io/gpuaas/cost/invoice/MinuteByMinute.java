package io.gpuaas.cost.invoice;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Works out invoices in the plainest way, a minute at a time. It uses nothing of the library. */
final class MinuteByMinute {
    private static final MathContext FINE = new MathContext(45);
    private static final BigDecimal SIXTY = BigDecimal.valueOf(60);

    record Sums(BigDecimal subtotal, BigDecimal total, BigDecimal due, BigDecimal left) {}

    /** A holding in one minute. */
    private static final class Use {
        RandomContracts.Held held;
        int rule;
        BigDecimal price;
        BigDecimal gpus;
    }

    private final RandomContracts given;

    /** By payer, and then by line, the price times the GPU-minutes. */
    private final Map<String, Map<Object, BigDecimal>> lines = new HashMap<>();

    private final Map<String, BigDecimal> counted = new HashMap<>();

    MinuteByMinute(RandomContracts given) {
        this.given = given;
        for (int minute = 0; minute < RandomContracts.MINUTES; minute++) {
            List<Use> uses = usesAt(minute);
            for (String team : RandomContracts.TEAMS) {
                cover(team, given.terms.get(team).commitments(), those(uses, team::equals), minute);
            }
            cover("dep", given.ofDepartment, those(uses, RandomContracts::isInDepartment), minute);
            for (String team : RandomContracts.TEAMS) {
                charge(team, those(uses, team::equals));
            }
        }
    }

    private static List<Use> those(List<Use> uses, Predicate<String> team) {
        return uses.stream().filter(it -> team.test(it.held.team())).toList();
    }

    private List<Use> usesAt(int minute) {
        ZonedDateTime now = RandomContracts.START.plusMinutes(minute);
        List<Use> uses = new ArrayList<>();
        for (RandomContracts.Held held : given.holdings) {
            if (held.from() <= minute && minute < held.to()) {
                List<RandomContracts.Rule> rules = given.terms.get(held.team()).rules();
                Use use = new Use();
                use.held = held;
                use.gpus = held.gpus();
                while (use.rule < rules.size() && !holds(rules.get(use.rule), held, now)) {
                    use.rule++;
                }
                use.price = RandomContracts.PRICES
                        .get(held.model())
                        .multiply(use.rule < rules.size() ? rules.get(use.rule).factor() : BigDecimal.ONE);
                uses.add(use);
            }
        }
        return uses;
    }

    private static boolean holds(RandomContracts.Rule rule, RandomContracts.Held held, ZonedDateTime now) {
        int clock = 60 * now.getHour() + now.getMinute();
        return (rule.priority().isEmpty() || rule.priority().equals(held.priority()))
                && (rule.days().isEmpty() || rule.days().contains(now.getDayOfWeek()))
                && (rule.from() < rule.to()
                        ? rule.from() <= clock && clock < rule.to()
                        : clock >= rule.from() || clock < rule.to());
    }

    private void cover(String payer, List<RandomContracts.Committed> commitments, List<Use> uses, int minute) {
        for (int i = 0; i < commitments.size(); i++) {
            RandomContracts.Committed it = commitments.get(i);
            if (it.from() <= minute && minute < it.to()) {
                add(payer, i, it.gpus().multiply(it.perHour()));
                TreeMap<BigDecimal, List<Use>> byPrice = new TreeMap<>(Comparator.reverseOrder());
                uses.stream()
                        .filter(use -> use.held.model().equals(it.model()))
                        .forEach(use -> byPrice.computeIfAbsent(use.price, price -> new ArrayList<>())
                                .add(use));
                BigDecimal free = it.gpus();
                for (List<Use> equal : byPrice.values()) {
                    BigDecimal all = gpusOf(equal);
                    BigDecimal rest = all.subtract(all.min(free));
                    free = free.subtract(all.min(free));
                    equal.forEach(use -> use.gpus =
                            rest.signum() == 0 ? rest : use.gpus.multiply(rest).divide(all, FINE));
                }
            }
        }
    }

    private static BigDecimal gpusOf(List<Use> uses) {
        return uses.stream().map(it -> it.gpus).reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    private void charge(String team, List<Use> uses) {
        BigDecimal all = gpusOf(uses);
        BigDecimal before = counted.getOrDefault(team, BigDecimal.ZERO);
        counted.put(team, before.add(all));
        TreeMap<Integer, BigDecimal> tiers = new TreeMap<>(given.terms.get(team).tiers());
        tiers.putIfAbsent(0, BigDecimal.ONE);
        tiers.forEach((above, factor) -> {
            int next = Objects.requireNonNullElse(tiers.higherKey(above), 1_000_000);
            BigDecimal inTier = before.add(all)
                    .min(BigDecimal.valueOf(60L * next))
                    .subtract(before.max(BigDecimal.valueOf(60L * above)));
            if (inTier.signum() > 0) {
                uses.forEach(it -> add(
                        team,
                        List.of(it.held.model(), it.rule, above),
                        it.gpus
                                .multiply(inTier)
                                .divide(all, FINE)
                                .multiply(it.price)
                                .multiply(factor)));
            }
        });
    }

    private void add(String payer, Object line, BigDecimal amount) {
        lines.computeIfAbsent(payer, it -> new HashMap<>()).merge(line, amount, BigDecimal::add);
    }

    private static BigDecimal cents(BigDecimal amount) {
        return amount.setScale(25, RoundingMode.HALF_EVEN).setScale(2, RoundingMode.HALF_EVEN);
    }

    BigDecimal ofGpus(String payer) {
        return lines.getOrDefault(payer, Map.of()).values().stream()
                .map(it -> cents(it.divide(SIXTY, FINE)))
                .reduce(cents(BigDecimal.ZERO), BigDecimal::add);
    }

    Sums of(String team) {
        RandomContracts.Agreed terms = given.terms.get(team);
        BigDecimal subtotal = cents(
                ofGpus(team).add(cents(ofGpus(team).multiply(terms.markup()))).max(terms.minimum()));
        BigDecimal total = subtotal.add(cents(subtotal.multiply(terms.tax())));
        BigDecimal due = total;
        BigDecimal left = BigDecimal.ZERO;
        for (RandomContracts.Prepaid grant : terms.grants().stream()
                .sorted(Comparator.comparing(it -> !it.lapses()))
                .toList()) {
            BigDecimal used = due.min(grant.amount());
            due = due.subtract(used);
            left = grant.lapses() ? left : left.add(grant.amount().subtract(used));
        }
        return new Sums(subtotal, total, cents(due), cents(left));
    }
}
