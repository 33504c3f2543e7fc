package io.gpuaas.allocation.live;

import io.gpuaas.allocation.ledger.Holding;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.allocation.meter.samples.DcgmSample;
import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.DcgmField;
import io.gpuaas.metrics.dialect.DcgmGauge;
import io.gpuaas.metrics.dialect.Translated;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.metrics.measure.MeasureSettings;
import io.gpuaas.metrics.scrape.Sample;
import io.gpuaas.metrics.scrape.Scrape;
import io.gpuaas.metrics.scrape.TranslatedScrape;
import io.gpuaas.metrics.scrape.VllmReading;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Collectors;

/**
 * Allocation (A), utilization (U), effective utilization (E), power and each card's holders, from scrapes of one
 * instant. It needs no Prometheus, and follows the meter's rules.
 *
 * <pre>{@code
 * Snapshot now = Snapshot.of(Scrape.read(Path.of("node-1.prom")), Scrape.read(Path.of("node-2.prom")));
 * }</pre>
 */
public final class Snapshot implements JsonResult {
    /** The scrapes are metered over one hour, so that GPU-hours equal cards. */
    private static final Window ANY_HOUR = Window.of(Instant.EPOCH, Instant.EPOCH.plus(Duration.ofHours(1)));

    private final Usage usage;

    /** What E is taken from. */
    private final Usage work;

    private final List<Holder> holders;
    private final Map<String, Double> wattsByCard;
    private final OptionalDouble mebibytesUsed;
    private final List<VllmReading> models;
    private final List<Finding> findings;

    /** Takes translated scrapes. */
    Snapshot(List<Scrape> scrapes, MeasureSettings settings) {
        Meter.Builder builder = Meter.builder().dialects(Dialects.none());
        settings.exporterPods().ifPresent(builder::exporterPods);
        settings.migSlices().forEach(builder::migSlices);
        Meter meter = builder.build();
        ContradictedCards contradicted = ContradictedCards.in(scrapes);
        List<Scrape> believed = contradicted.withoutProfiling(scrapes);
        Ledger ledger = meter.project(believed, ANY_HOUR);
        usage = ledger.usage();
        // How hard the cards work does not depend on who holds them.
        work = usage.unobserved().orElseThrow().isZero()
                ? usage
                : meter.project(believed.stream().map(Snapshot::asIfFree).toList(), ANY_HOUR)
                        .usage();
        holders = ledger.holdings()
                .map(holding -> holderOf(holding, settings))
                .sorted(Comparator.comparing((Holder holder) -> holder.owner().toString())
                        .thenComparing(holder -> holder.card().node().orElse(""))
                        .thenComparing(Holder::toString))
                .toList();
        wattsByCard = wattsByCard(scrapes);
        List<VllmReading> served = new ArrayList<>();
        List<String> withoutCards = new ArrayList<>();
        for (Scrape scrape : scrapes) {
            List<VllmReading> own =
                    VllmReading.in(scrape, settings.vllmPrefix(), settings.modelLabel(), settings.dialects());
            served.addAll(own);
            if (!showsCards(scrape) && own.isEmpty() && cards() > 0) {
                withoutCards.add(scrape.source());
            }
        }
        models = List.copyOf(served);
        List<Finding> all = new ArrayList<>(ledger.findings());
        contradicted.finding().ifPresent(all::add);
        // Without this finding, one wrong port among many URLs would look like a smaller fleet.
        if (!withoutCards.isEmpty()) {
            all.add(Finding.of(
                    Finding.Code.NO_CARDS,
                    "There is no series of dcgm-exporter or another known exporter in " + Texts.some(withoutCards)
                            + ", so no card there is counted.",
                    "Scrape dcgm-exporter on each GPU node, usually at port 9400, and check any label matchers."));
        }
        // A sum over only some cards could be mistaken for the total. No reading at all shows as unknown.
        if (!wattsByCard.isEmpty() && wattsByCard.size() != cards()) {
            all.add(Finding.of(
                    Finding.Code.NO_POWER,
                    "The power is that of only " + wattsByCard.size() + " of " + Texts.count(cards(), "card") + ".",
                    "Export " + DcgmGauge.POWER_USAGE.names().get(0) + ", or the maker's own gauge, for all of them."));
        }
        List<DcgmSample> samples = DcgmSample.in(scrapes, pod -> false);
        mebibytesUsed = DeviceGauges.in(samples).stream()
                .flatMapToDouble(it -> it.mebibytesUsed().stream())
                .reduce(Double::sum);
        List<String> faulty = samples.stream()
                .filter(it -> it.metric().equals(Translated.FAULT) && it.value() > 0)
                .map(it -> it.series().card().toString())
                .distinct()
                .sorted()
                .toList();
        if (!faulty.isEmpty()) {
            all.add(Finding.of(
                    Finding.Code.CARD_FAULT,
                    "The exporter reports a fault on " + Texts.some(faulty) + ".",
                    "Drain those nodes, and check the cards with the maker's tool."));
        }
        findings = List.copyOf(all);
    }

    /** As {@link #of(List, MeasureSettings)}, with the default settings. */
    public static Snapshot of(Scrape... scrapes) {
        return of(List.of(scrapes), MeasureSettings.builder().build());
    }

    /**
     * Takes scrapes of accelerators' exporters, and any of engines. A card that is in several counts once.
     *
     * @throws BadInputException if they show neither a card nor a model
     */
    public static Snapshot of(List<Scrape> scrapes, MeasureSettings settings) {
        Snapshot snapshot = new Snapshot(
                matching(scrapes, settings).stream()
                        .map(TranslatedScrape::whole)
                        .toList(),
                settings);
        if (snapshot.cards() == 0 && snapshot.models.isEmpty()) {
            throw new BadInputException(
                    "Found no series of dcgm-exporter or vLLM, nor of another known exporter or engine,"
                            + (settings.matchers().isEmpty() ? "" : " that match " + settings.matchers()) + " in "
                            + Texts.some(scrapes, Scrape::source) + ". The metrics there are: "
                            + Texts.excerpt(Texts.some(scrapes.stream()
                                    .flatMap(scrape -> scrape.metrics().stream())
                                    .toList())));
        }
        return snapshot;
    }

    static List<TranslatedScrape> matching(List<Scrape> scrapes, MeasureSettings settings) {
        return scrapes.stream()
                .map(scrape -> TranslatedScrape.of(
                        scrape.where(settings.matchers()),
                        settings.dialects(),
                        settings.modelLabel(),
                        settings.tenantLabel()))
                .toList();
    }

    /** MIG instances, sharing pods and scrapers repeat a card's reading, so those are averaged. */
    private static Map<String, Double> wattsByCard(List<Scrape> scrapes) {
        List<Sample> readings = scrapes.stream()
                .flatMap(
                        scrape -> DcgmGauge.POWER_USAGE.names().stream().flatMap(name -> scrape.samples(name).stream()))
                .toList();
        return DcgmSample.in(List.of(Scrape.of("the power readings", readings)), pod -> false).stream()
                .filter(sample -> sample.value() >= 0 && sample.value() < DcgmField.BLANK)
                .collect(Collectors.groupingBy(
                        sample -> sample.series().uuid(), Collectors.averagingDouble(DcgmSample::value)));
    }

    private static Scrape asIfFree(Scrape scrape) {
        return Scrape.of(
                scrape.source(),
                scrape.samples().stream()
                        .map(it ->
                                Sample.of(it.metric(), it.labels().with(Translated.NO_HOLDERS_LABEL, ""), it.value()))
                        .toList());
    }

    private static boolean showsCards(Scrape scrape) {
        return scrape.samples().stream().anyMatch(sample -> DcgmDialect.isOfACard(sample.metric(), sample.labels()));
    }

    private static Holder holderOf(Holding holding, MeasureSettings settings) {
        return ImmutableHolder.builder()
                .owner(holding.owner())
                .team(holding.owner().label(DcgmDialect.labelFor(settings.teamLabel())))
                .card(holding.card())
                .profile(holding.profile())
                .share(holding.share())
                .utilization(holding.utilization())
                .build();
    }

    /** The physical cards that the scrapes show. */
    public int cards() {
        return usage.capacity().orElseThrow().hours().intValueExact();
    }

    /** The sum of the holders' shares, to nine decimals. A MIG instance is a part of a card. */
    public BigDecimal allocatedCards() {
        return usage.allocated().hours();
    }

    /** A: the part of the cards that is held, without those whose holders are not known. */
    public OptionalDouble allocation() {
        return usage.allocation();
    }

    /** U: the mean activity of what is held. Empty, never 0, if nothing is held or nothing measures it. */
    public OptionalDouble utilization() {
        return usage.utilization();
    }

    /** E: A x U, plus any work on cards that nobody holds or whose holders are not known. */
    public OptionalDouble effective() {
        return work.effective();
    }

    /** The gauge behind U and E: {@code SM_ACTIVE}, {@code GR_ENGINE_ACTIVE}, {@code GPU_UTIL}, another exporter's own, or {@code mixed}. */
    public Optional<String> activityMetric() {
        return work.activityMetric();
    }

    /** The cards' total power. Each card counts once, however many series repeat its reading. */
    public OptionalDouble powerWatts() {
        double sum =
                wattsByCard.values().stream().mapToDouble(Double::doubleValue).sum();
        return wattsByCard.isEmpty() ? OptionalDouble.empty() : OptionalDouble.of(sum);
    }

    /** The memory in use on the devices that report it, in MiB. */
    public OptionalDouble memoryUsedMebibytes() {
        return mebibytesUsed;
    }

    /** The holders, sorted by name. A pod with eight cards appears eight times. */
    public List<Holder> holders() {
        return holders;
    }

    /** The readings from any scrapes of engines. */
    public List<VllmReading> models() {
        return models;
    }

    /** Warnings about these figures, such as a scrape with no card in it, or cards with no power reading. */
    public List<Finding> findings() {
        return findings;
    }

    /** Returns the totals, holders and models aligned for a terminal. The findings are not in it. */
    public String toTable() {
        return SnapshotFormats.toTable(this);
    }

    /** Returns the totals, holders, models and findings. */
    @Override
    public String toJson() {
        return SnapshotFormats.toJson(this);
    }

    /** Returns the holders. A label that a spreadsheet would run as a formula gets an apostrophe in front. */
    public String toCsv() {
        return SnapshotFormats.toCsv(this);
    }

    @Override
    public String toString() {
        return Texts.rounded(allocatedCards(), 3).toPlainString() + " of "
                + Texts.count(cards(), "card") + " held"
                + usage.unobserved()
                        .filter(it -> it.hours().signum() > 0)
                        .map(it -> ", and " + Texts.rounded(it.hours(), 3).toPlainString() + " unobserved")
                        .orElse("")
                + ": A " + Texts.finePercent(allocation()) + ", U "
                + Texts.percent(utilization()) + ", E " + Texts.percent(effective());
    }
}
