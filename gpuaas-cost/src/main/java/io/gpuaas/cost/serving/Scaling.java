package io.gpuaas.cost.serving;

import io.gpuaas.cost.amount.Require;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** How many replicas a demand needs, when to add one, and what following the demand saves. */
public final class Scaling implements JsonResult {
    private final Duration wait;
    private final BigDecimal goodput;
    private final int cards;
    private final int spares;
    private final BigDecimal headroom;
    private final Duration coldStart;

    private Scaling(BigDecimal goodput, int cards, int spares, BigDecimal headroom, Duration coldStart, Duration wait) {
        this.wait = wait;
        this.goodput = goodput;
        this.cards = cards;
        this.spares = spares;
        this.headroom = headroom;
        this.coldStart = coldStart;
    }

    /** Takes a replica's requests a second at {@linkplain Saturation#goodput saturation}, and its cards. */
    public static Scaling of(double goodput, int cardsPerReplica) {
        Require.positive("Cards", cardsPerReplica);
        BigDecimal exact = Require.positive("A goodput", goodput);
        return new Scaling(exact, cardsPerReplica, 0, new BigDecimal("0.75"), Duration.ZERO, Duration.ofMinutes(15));
    }

    /** Adds spare replicas, which run whenever there is any demand. */
    public Scaling withSpares(int replicas) {
        if (replicas < 0) {
            throw new BadInputException("Spares are zero or more, not " + replicas);
        }
        return new Scaling(goodput, cards, replicas, headroom, coldStart, wait);
    }

    /** Sets the fraction of a replica's goodput at which to scale out. The default is 0.75. */
    public Scaling withScaleOutAt(double part) {
        if (part > 1) {
            throw new BadInputException("A replica must be joined before it saturates, so at 1 or less, not " + part);
        }
        return new Scaling(goodput, cards, spares, Require.positive("A part", part), coldStart, wait);
    }

    /** How long a new replica holds its cards before it serves. */
    public Scaling withColdStart(Duration start) {
        if (start.isNegative()) {
            throw new BadInputException("A cold start takes zero or more");
        }
        return new Scaling(goodput, cards, spares, headroom, start, wait);
    }

    /** Sets how long a replica must be idle before it is removed. The default is 15 minutes. */
    public Scaling withScaleInAfter(Duration quiet) {
        if (quiet.isNegative()) {
            throw new BadInputException("A wait is zero or more");
        }
        return new Scaling(goodput, cards, spares, headroom, coldStart, quiet);
    }

    /** The requests a second on each replica at which to scale out. */
    public double threshold() {
        return goodput.multiply(headroom).doubleValue();
    }

    /** The replicas that a demand needs, spares included. Zero demand needs none. */
    public int replicasFor(double requestsPerSecond) {
        if (requestsPerSecond == 0) {
            return 0;
        }
        return Require.positive("A demand", requestsPerSecond)
                .divide(goodput, 0, RoundingMode.CEILING)
                .add(BigDecimal.valueOf(spares))
                .intValueExact();
    }

    /** The cards of the replicas that a demand needs, spares included. */
    public int cardsFor(double requestsPerSecond) {
        return Math.multiplyExact(cards, replicasFor(requestsPerSecond));
    }

    /** The replicas for each step of a curve of demand. */
    public List<Integer> replicasFor(List<Double> demand) {
        return demand.stream().map(this::replicasFor).toList();
    }

    /** The GPU time saved by following a demand curve instead of always sizing for its peak, before cold starts. */
    public GpuTime saving(List<Double> demand, Duration step) {
        List<Integer> replicas = replicasFor(demand);
        int peak = replicas.stream().reduce(0, Math::max);
        return held(replicas.stream().mapToLong(count -> peak - count).sum(), step);
    }

    /** The GPU time spent on cold starts in one cycle of a repeating demand curve, such as a day. */
    public GpuTime coldStarts(List<Double> demand) {
        List<Integer> replicas = replicasFor(demand);
        return held(
                IntStream.range(0, replicas.size())
                        .mapToLong(i -> Math.max(0, replicas.get((i + 1) % replicas.size()) - replicas.get(i)))
                        .sum(),
                coldStart);
    }

    /**
     * The GPU time saved by scaling to zero in idle periods of these lengths, less the scale-in delay and a cold start
     * for each. It pays off if this is above zero. The first request after each idle period waits for that cold start.
     */
    public GpuTime scaleToZeroSaving(List<Duration> quietSpells) {
        return quietSpells.stream()
                .filter(quiet -> quiet.compareTo(wait) > 0)
                .map(quiet -> held(1, quiet.minus(wait).minus(coldStart)))
                .reduce(GpuTime.ZERO, GpuTime::plus);
    }

    private GpuTime held(long replicas, Duration each) {
        return GpuTime.of(Share.WHOLE, each.multipliedBy(replicas * cards));
    }

    @Override
    public String toString() {
        return "Replicas of " + Texts.count(cards, "card") + " for " + Texts.trimmed(goodput)
                + " requests/s, scaling out at " + threshold();
    }
}
