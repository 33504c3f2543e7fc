package io.gpuaas.metrics.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.Tuple;
import net.jqwik.api.arbitraries.LongArbitrary;

/** Chunks are written here as strings of bits, from the format's description, with what a real server seldom sends. */
class XorChunkProperties {
    private static final long STALE = 0x7ff0000000000002L;
    private static final long START = 1_000_000;
    private static final long END = 9_000_000;

    private record Sample(long time, long bits) {}

    /** How a sample may differ from the one before. A chunk's {@link Style} decides which parts apply. */
    private record Change(long flips, int staleOdds, int spacingOdds, long spacing) {}

    /**
     * About one value in {@code calm} changes, in its low {@code width} bits, and about one sample in {@code rarity}
     * changes the spacing.
     */
    private record Style(long firstTime, long firstStep, double firstValue, int width, int rarity, int calm) {}

    /** A chunk that begins {@code offset} bytes into its frame. */
    private record Chunk(int offset, List<Sample> samples) {}

    @Property(seed = "5", tries = 1500, edgeCases = EdgeCasesMode.NONE)
    void everySampleInTheWindowArrivesOnceAndInRisingPieces(@ForAll("chunks") List<Chunk> chunks) throws IOException {
        List<Sample> values = new ArrayList<>();
        List<Long> stale = new ArrayList<>();
        SampleBuffer buffer = new SampleBuffer(
                Window.of(Instant.ofEpochMilli(START), Instant.ofEpochMilli(END)), STALE, new SeriesSink() {
                    @Override
                    public void accept(Labels labels, long[] times, double[] doubles, int count) {
                        assertThat(Arrays.copyOf(times, count))
                                .isNotEmpty()
                                .isSorted()
                                .doesNotHaveDuplicates();
                        for (int i = 0; i < count; i++) {
                            values.add(new Sample(times[i], Double.doubleToRawLongBits(doubles[i])));
                        }
                    }

                    @Override
                    public void markStale(Labels labels, long time) {
                        stale.add(time);
                    }
                });
        List<Sample> sent = new ArrayList<>();
        for (Chunk chunk : chunks) {
            String bits = encode(chunk.samples());
            XorChunk.decode(
                    words("1".repeat(8 * chunk.offset()) + bits), chunk.offset(), (bits.length() + 7) / 8, buffer);
            sent.addAll(chunk.samples());
        }
        buffer.flush();

        sent.removeIf(it -> it.time() < START || it.time() >= END);
        assertThat(values)
                .isEqualTo(sent.stream().filter(it -> it.bits() != STALE).toList());
        assertThat(stale)
                .isEqualTo(sent.stream()
                        .filter(it -> it.bits() == STALE)
                        .map(Sample::time)
                        .toList());
    }

    @Provide
    Arbitrary<List<Chunk>> chunks() {
        // The limits are those of the format's widths for a change of spacing.
        Arbitrary<Long> spacing = Combinators.combine(
                        Arbitraries.of(2, 13, 16, 19, 21),
                        Arbitraries.of(true, false),
                        uniform(Long.MIN_VALUE, Long.MAX_VALUE))
                .as((bits, isLimit, any) -> isLimit ? 1L << bits : any >> (63 - bits));
        Arbitrary<Long> flips = Arbitraries.frequencyOf(
                Tuple.of(1, Arbitraries.just(0L)), Tuple.of(2, uniform(Long.MIN_VALUE, Long.MAX_VALUE)));
        Arbitrary<Integer> odds = uniform(0, 9999).map(Long::intValue);
        Arbitrary<List<Change>> changes = Combinators.combine(flips, odds, odds, spacing)
                .as(Change::new)
                .list()
                .ofMinSize(1)
                .ofMaxSize(150)
                .withSizeDistribution(RandomDistribution.uniform());
        Arbitrary<Style> style = Combinators.combine(
                        uniform(0, END - 1).shrinkTowards(START),
                        uniform(1, 59_999),
                        Arbitraries.of(0.0, 0.5, 100.0),
                        uniform(1, 64).map(Long::intValue),
                        uniform(2, 61).map(Long::intValue),
                        Arbitraries.of(1, 1, 20, 10_000))
                .as(Style::new);
        return Combinators.combine(changes, style, Arbitraries.integers().between(0, 8))
                .as((all, its, offset) -> new Chunk(offset, samples(its, all)))
                .list()
                .ofMinSize(1)
                .ofMaxSize(4);
    }

    private static LongArbitrary uniform(long min, long max) {
        return Arbitraries.longs().between(min, max).withDistribution(RandomDistribution.uniform());
    }

    private static List<Sample> samples(Style style, List<Change> changes) {
        List<Sample> samples = new ArrayList<>();
        long time = style.firstTime();
        long step = style.firstStep();
        long bits = Double.doubleToLongBits(style.firstValue());
        for (Change change : changes) {
            long flips = change.staleOdds() % style.calm() == 0 ? change.flips() >>> (64 - style.width()) : 0;
            bits = Double.doubleToLongBits(Double.longBitsToDouble(bits ^ flips));
            samples.add(new Sample(time, change.staleOdds() % (8 * style.rarity()) == 1 ? STALE : bits));
            step += samples.size() > 1 && change.spacingOdds() % style.rarity() == 0 ? change.spacing() : 0;
            time += step;
        }
        return samples;
    }

    private static String encode(List<Sample> samples) {
        StringBuilder out = new StringBuilder(bits(samples.size(), 16))
                .append(varint(samples.get(0).time() << 1))
                .append(bits(samples.get(0).bits(), 64));
        long step = 0;
        int leading = 64;
        int trailing = 0;
        for (int i = 1; i < samples.size(); i++) {
            long next = samples.get(i).time() - samples.get(i - 1).time();
            out.append(i == 1 ? varint(next) : changeOfSpacing(next - step));
            step = next;
            long change = samples.get(i).bits() ^ samples.get(i - 1).bits();
            if (change == 0) {
                out.append("0");
                continue;
            }
            if (Long.numberOfLeadingZeros(change) >= leading && Long.numberOfTrailingZeros(change) >= trailing) {
                out.append("10");
            } else {
                leading = Math.min(31, Long.numberOfLeadingZeros(change));
                trailing = Long.numberOfTrailingZeros(change);
                out.append("11").append(bits(leading, 5)).append(bits(64 - leading - trailing, 6));
            }
            out.append(bits(change >>> trailing, 64 - leading - trailing));
        }
        return out.toString();
    }

    private static String changeOfSpacing(long change) {
        if (change == 0) {
            return "0";
        }
        for (int width : new int[] {14, 17, 20}) {
            if (change > -(1L << (width - 1)) && change <= 1L << (width - 1)) {
                return "1".repeat((width - 11) / 3) + "0" + bits(change, width);
            }
        }
        return "1111" + bits(change, 64);
    }

    private static String varint(long number) {
        return number < 0x80 ? bits(number, 8) : "1" + bits(number, 7) + varint(number >>> 7);
    }

    private static String bits(long number, int width) {
        String all = "0".repeat(64) + Long.toBinaryString(number);
        return all.substring(all.length() - width);
    }

    private static long[] words(String bits) {
        long[] words = new long[512];
        for (int i = 0; i < bits.length(); i++) {
            words[i / 64] |= (long) (bits.charAt(i) - '0') << (63 - i % 64);
        }
        return words;
    }
}
