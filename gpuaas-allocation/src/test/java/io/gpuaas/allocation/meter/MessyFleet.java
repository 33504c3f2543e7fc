package io.gpuaas.allocation.meter;

import io.gpuaas.metrics.series.SampleSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Three cards whose scrapers, gauges, layouts and holders change at random, and need not agree with each other. */
final class MessyFleet {
    static final int CARDS = 3;
    static final int MINUTES = 480;

    private static final List<List<String>> LAYOUTS = List.of(
            List.of(""),
            List.of(""),
            List.of(" GPU_I_ID=1 GPU_I_PROFILE=3g.40gb", " GPU_I_ID=2 GPU_I_PROFILE=1g.10gb"),
            List.of("", " GPU_I_ID=1 GPU_I_PROFILE=4g.40gb", " GPU_I_ID=2 GPU_I_PROFILE=3g.40gb"),
            List.of(" GPU_I_ID=1 GPU_I_PROFILE=4g.40gb", " GPU_I_ID=2 GPU_I_PROFILE=4g.40gb"));

    private MessyFleet() {}

    /** Every card is scraped well before minute 0 and well after the last, so none ever leaves the fleet. */
    static SampleSource of(long seed) {
        Random random = new Random(seed);
        Scrapes scrapes = new Scrapes();
        for (int card = 0; card < CARDS; card++) {
            String id = "UUID=GPU-" + card;
            scrapes.add(id, -100, -90).add(id, MINUTES + 190, MINUTES + 200);
            List<String> scrapers = random.nextBoolean() ? List.of(" job=a") : List.of(" job=a", " job=b");
            double lag = random.nextInt(3) * 0.25;
            double stagger = card == 1 && seed % 4 == 0 ? 0.01 : 0;
            boolean mayDisagree = card == 2 && seed % 4 == 0;
            for (int from = -60; from < MINUTES + 60; ) {
                int to = from + 1 + random.nextInt(random.nextBoolean() ? 6 : 80);
                List<String> series = series(random);
                for (String scraper : scrapers) {
                    double start = from + (scraper.endsWith("b") ? lag : 0);
                    List<String> shown = mayDisagree && random.nextInt(3) == 0 ? series(random) : series;
                    String extra = scraper.endsWith("b") && card == 0 ? " zone=east" : "";
                    for (String gauge : random.nextInt(4) == 0 ? List.<String>of() : gauges(random)) {
                        double value = random.nextInt(12) == 0 ? -1 : random.nextDouble();
                        for (int i = 0; i < shown.size(); i++) {
                            scrapes.add(gauge, id + scraper + extra + shown.get(i), start + i * stagger, to, value);
                        }
                    }
                }
                from = to;
            }
        }
        return scrapes.samples;
    }

    private static List<String> series(Random random) {
        List<String> series = new ArrayList<>();
        for (String device : LAYOUTS.get(random.nextInt(LAYOUTS.size()))) {
            int pods = random.nextInt(4);
            random.ints(pods, 0, 4).forEach(pod -> series.add(device + " pod=p" + pod + " team=t" + pod % 2));
            if (pods == 0) {
                series.add(device);
            }
        }
        return series;
    }

    private static List<String> gauges(Random random) {
        List<String> all = List.of(Scrapes.SM, Scrapes.GR, Scrapes.UTIL, Scrapes.POWER);
        return all.subList(random.nextBoolean() ? 0 : random.nextInt(all.size()), all.size());
    }
}
