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
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Chunks are written here as strings of bits, from the format's description, with what a real server seldom sends. */
class XorChunkProperties {
    private static final long STALE = 0x7ff0000000000002L;
    private static final long START = 1_000_000;
    private static final long END = 9_000_000;

    private record Sample(long time, long bits) {}

    @Property(seed = "5", tries = 1500)
    void everySampleInTheWindowArrivesOnceAndInRisingPieces(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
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
        for (int chunks = 1 + random.nextInt(4); chunks > 0; chunks--) {
            List<Sample> chunk = samples(random);
            int offset = random.nextInt(9);
            String bits = encode(chunk);
            XorChunk.decode(words("1".repeat(8 * offset) + bits), offset, (bits.length() + 7) / 8, buffer);
            sent.addAll(chunk);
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

    private static List<Sample> samples(Random random) {
        List<Sample> samples = new ArrayList<>();
        int rarity = 2 + random.nextInt(60);
        int width = 1 + random.nextInt(64);
        long time = random.nextInt((int) END);
        long step = random.nextLong(1, 60_000);
        long bits = random.nextBoolean() ? 0 : Double.doubleToLongBits(0.5);
        for (int count = 1 + random.nextInt(150); count > 0; count--) {
            if (random.nextInt(3) > 0) {
                bits ^= random.nextLong() >>> (64 - width);
            }
            bits = Double.doubleToLongBits(Double.longBitsToDouble(bits));
            samples.add(new Sample(time, random.nextInt(2 * rarity) == 0 ? STALE : bits));
            if (samples.size() > 1 && random.nextInt(rarity) == 0) {
                long most = 1L << new int[] {2, 13, 16, 19, 21}[random.nextInt(5)];
                step += random.nextBoolean() ? most : random.nextLong(-most, most);
            }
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
