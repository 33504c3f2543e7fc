package io.gpuaas.allocation.live;

import io.gpuaas.metrics.measure.MeasureSettings;
import io.gpuaas.metrics.scrape.Scrape;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.text.Texts;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/**
 * Checks whether a cluster's telemetry is fit to bill from, and says how to fix what is wrong with it.
 *
 * <pre>{@code
 * Checkup checkup = Doctor.standard().examine(Prometheus.at("http://localhost:9090"));
 * }</pre>
 */
public final class Doctor {
    /** How long ago each check looks. A card must look wrong in all, so that a restart or a departing pod is no finding. */
    private static final List<Duration> CHECK_OFFSETS =
            List.of(Duration.ZERO, Duration.ofMinutes(5), Duration.ofMinutes(10));

    private final MeasureSettings settings;

    private Doctor(MeasureSettings settings) {
        this.settings = settings;
    }

    /** With every setting at its default. */
    public static Doctor standard() {
        return of(MeasureSettings.builder().build());
    }

    /** Takes its label names, matchers and exporter pods from the settings. */
    public static Doctor of(MeasureSettings settings) {
        return new Doctor(settings);
    }

    /** Examines scrapes of one moment, of any exporters. They cannot show retention, or how often a card is scraped. */
    public Checkup examine(List<Scrape> scrapes) {

        return checkup(List.of(new DoctorInput(scrapes, settings)), RetentionCheck.NOT_CHECKED, "");
    }

    /** Examines the last ten minutes of a store, and how far back it goes. */
    public Checkup examine(SampleSource store) {
        try (SampleReader reader = store.open()) {
            return examine(reader, reader.now());
        }
    }

    /** Examines a store as it was at an earlier time. */
    public Checkup examine(SampleSource store, Instant time) {
        try (SampleReader reader = store.open()) {
            return examine(reader, time);
        }
    }

    private Checkup examine(SampleReader reader, Instant time) {
        DoctorReader store = new DoctorReader(reader, settings, time);
        List<DoctorInput> inputs = CHECK_OFFSETS.stream()
                .map(before -> before.isZero() ? store.allLayers(time) : store.cardsAndPods(time.minus(before)))
                .map(scrape -> new DoctorInput(List.of(scrape), settings))
                .toList();
        return checkup(
                inputs,
                new RetentionCheck(true, reader.retention(), store.daysOfSamplesBefore(time)),
                " at " + time.truncatedTo(ChronoUnit.SECONDS));
    }

    private Checkup checkup(List<DoctorInput> inputs, RetentionCheck history, String when) {
        DoctorInput now = inputs.get(0);
        List<Finding> findings = new ArrayList<>();
        if (now.snapshot.cards() == 0) {
            findings.add(noCards(now, when));
        } else {
            new HolderChecks(inputs, settings, findings).run();
        }
        findings.addAll(history.findings(now));
        new GaugeChecks(inputs, findings).run();
        new DialectChecks(now, findings).run();
        new KubeChecks(inputs, findings).run();
        new QueueUsageCheck(inputs, findings).run();
        new AllowlistChecks(inputs, settings, findings).run();
        new LabelChecks(now, settings, findings).run();
        return new Checkup(now, history.describe(now), findings);
    }

    /** A wrong URL or matcher is more likely than a missing exporter, so the message says what was examined. */
    private Finding noCards(DoctorInput now, String when) {
        boolean isAServersOwnPage = now.has(List.of("prometheus_build_info", "vm_app_version"));
        return Finding.of(
                Finding.Code.NO_CARDS,
                "There is no series of dcgm-exporter or another known exporter"
                        + (settings.matchers().isEmpty() ? "" : " that matches " + settings.matchers()) + " in "
                        + Texts.some(now.scrapes, Scrape::source) + when + ".",
                isAServersOwnPage
                        ? "That is a server's page about itself. To examine what it stores, read it as a store (Prometheus.at)."
                        : "If that is the right place to look, run dcgm-exporter on each GPU node and scrape it at port 9400.");
    }
}
