package io.gpuaas.cost.invoice;

import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded holdings and terms as plain numbers, and as the files that a user would write. It uses nothing of the library. */
final class RandomContracts {
    static final ZoneId ZONE = ZoneId.of("Europe/Berlin");

    /** A Saturday. The clocks go back in its night. */
    static final ZonedDateTime START = LocalDate.of(2026, 10, 24).atStartOfDay(ZONE);

    static final int MINUTES = 73 * 60;
    static final List<String> TEAMS = List.of("a", "b", "c", "d");
    static final Map<String, BigDecimal> PRICES = Map.of("H100", new BigDecimal("2.50"), "L4", new BigDecimal("1.25"));

    record Held(String team, String model, String priority, BigDecimal gpus, int from, int to) {}

    /** Its hours are minutes of the day. With equal ones it holds all day. */
    record Rule(String priority, int from, int to, Set<DayOfWeek> days, BigDecimal factor) {}

    record Committed(String model, BigDecimal gpus, BigDecimal perHour, int from, int to) {}

    record Prepaid(BigDecimal amount, boolean lapses) {}

    record Agreed(
            List<Rule> rules,
            List<Committed> commitments,
            SortedMap<Integer, BigDecimal> tiers,
            BigDecimal markup,
            BigDecimal minimum,
            BigDecimal tax,
            List<Prepaid> grants) {}

    final List<Held> holdings;
    final Map<String, Agreed> terms = new TreeMap<>();

    /** Those of the department of teams a and b. */
    final List<Committed> ofDepartment;

    private final SplittableRandom random;

    RandomContracts(long seed) {
        random = new SplittableRandom(seed);
        holdings = some(5, 25, () -> {
            int from = random.nextInt(MINUTES - 1);
            return new Held(
                    one(TEAMS),
                    model(),
                    one(List.of("low", "high")),
                    decimal("0.25 0.5 1 1 2 3 7 13"),
                    from,
                    random.nextInt(from + 1, MINUTES + 1));
        });
        for (String team : TEAMS) {
            SortedMap<Integer, BigDecimal> tiers = new TreeMap<>();
            some(0, 3, () -> one(List.of(0, 7, 40, 101, 333)))
                    .forEach(above -> tiers.put(above, decimal("0 0.9 1 1.15")));
            terms.put(
                    team,
                    new Agreed(
                            some(0, 3, this::rule),
                            some(0, 2, this::commitment),
                            tiers,
                            decimal("0 0 0.1 0.075"),
                            decimal("0 0 500"),
                            decimal("0 0.19 0.077"),
                            some(0, 2, () -> new Prepaid(decimal("50 333.33 5000"), random.nextBoolean()))));
        }
        ofDepartment = some(0, 2, this::commitment);
    }

    private Rule rule() {
        boolean hasHours = random.nextBoolean();
        return new Rule(
                one(List.of("", "", "low")),
                hasHours ? one(List.of(22 * 60, 150, 9 * 60 + 17)) : 0,
                hasHours ? one(List.of(6 * 60, 165, 17 * 60)) : 0,
                one(List.of(Set.of(), Set.of(DayOfWeek.SUNDAY), Set.of(DayOfWeek.SATURDAY, DayOfWeek.MONDAY))),
                decimal("0 0.4 0.7 0.7 1 2"));
    }

    private Committed commitment() {
        return new Committed(
                model(),
                decimal("0.5 1 3 8"),
                decimal("1.00 1.995"),
                one(List.of(-1440, 0, 1234)),
                one(List.of(3000, MINUTES, 9999)));
    }

    private String model() {
        return one(List.of("H100", "H100", "L4"));
    }

    private <T> T one(List<T> options) {
        return options.get(random.nextInt(options.size()));
    }

    private BigDecimal decimal(String options) {
        return new BigDecimal(one(List.of(options.split(" ", -1))));
    }

    private <T> List<T> some(int least, int most, Supplier<T> next) {
        return Stream.generate(next).limit(random.nextInt(least, most + 1)).toList();
    }

    static boolean isInDepartment(String team) {
        return team.compareTo("b") <= 0;
    }

    private static String time(int minute) {
        return START.plusMinutes(minute).toInstant().toString();
    }

    String usage() {
        return holdings.stream()
                .map(it -> String.join(
                        ",",
                        time(it.from),
                        time(it.to),
                        it.model,
                        it.gpus.toString(),
                        it.team,
                        it.priority,
                        isInDepartment(it.team) ? "dep" : ""))
                .collect(Collectors.joining("\n", "start,end,model,gpus,team,priority_class,department\n", "\n"));
    }

    String contracts() {
        StringBuilder yaml = new StringBuilder("contracts:\n- {payer: dep, level: department, commitments: "
                + list(ofDepartment, RandomContracts::yamlOf) + "}\n");
        terms.forEach((team, it) -> yaml.append(String.format(
                "- {payer: %s, rules: %s, commitments: %s, tiers: %s, markup: %s, minimum: %s, tax: {rate: %s}, prepaid: %s}%n",
                team,
                IntStream.range(0, it.rules.size())
                        .mapToObj(i -> yamlOf("r" + i, it.rules.get(i)))
                        .toList(),
                list(it.commitments, RandomContracts::yamlOf),
                list(it.tiers.entrySet(), tier -> "{above: " + tier.getKey() + ", factor: " + tier.getValue() + "}"),
                it.markup,
                it.minimum,
                it.tax,
                IntStream.range(0, it.grants.size())
                        .mapToObj(i -> "{name: g" + i + ", amount: " + it.grants.get(i).amount
                                + (it.grants.get(i).lapses ? ", to: 2026-10-26}" : "}"))
                        .toList())));
        return yaml.toString();
    }

    private static <T> List<String> list(Collection<T> items, Function<T, String> yaml) {
        return items.stream().map(yaml).toList();
    }

    private static String yamlOf(Committed it) {
        return String.format(
                "{model: %s, gpus: %s, perHour: %s, from: '%s', to: '%s'}",
                it.model, it.gpus, it.perHour, time(it.from), time(it.to));
    }

    private static String yamlOf(String name, Rule it) {
        return "{name: " + name + ", factor: " + it.factor
                + (it.priority.isEmpty() ? "" : ", where: {priority_class: " + it.priority + "}")
                + (it.from == it.to
                        ? ""
                        : ", hours: '" + LocalTime.MIN.plusMinutes(it.from) + "-" + LocalTime.MIN.plusMinutes(it.to)
                                + "'")
                + (it.days.isEmpty() ? "" : ", days: " + it.days) + "}";
    }
}
