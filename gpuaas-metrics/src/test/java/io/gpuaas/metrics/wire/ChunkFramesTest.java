package io.gpuaas.metrics.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpuaas.model.time.Window;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

/** Broken and unusual frames. That whole ones decode rightly is tested against a real Prometheus, in the testbed. */
class ChunkFramesTest {
    /** Two samples of 1.0, at 1000 ms and 30 ms later, written by hand from the format's description. */
    private static final byte[] CHUNK = HexFormat.of().parseHex("0002" + "d00f" + "3ff0000000000000" + "1e" + "00");

    private static byte[] field(int number, byte[]... parts) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        Stream.of(parts).forEach(body::writeBytes);
        ByteArrayOutputStream field = new ByteArrayOutputStream();
        field.write(number << 3 | 2);
        writeVarint(field, body.size());
        field.writeBytes(body.toByteArray());
        return field.toByteArray();
    }

    private static void writeVarint(ByteArrayOutputStream out, int number) {
        for (; number > 0x7f; number >>>= 7) {
            out.write(number | 0x80);
        }
        out.write(number);
    }

    private static byte[] label(String name, String value) {
        return field(1, field(1, name.getBytes(UTF_8)), field(2, value.getBytes(UTF_8)));
    }

    private static byte[] chunk(int encoding, byte[] data) {
        return field(2, new byte[] {3 << 3, (byte) encoding}, field(4, data));
    }

    private static byte[] frame(int encoding, byte[] chunk) {
        return frameOf(List.of(label("pod", "p"), chunk(encoding, chunk)));
    }

    private static byte[] frameOf(List<byte[]> seriesFields) {
        byte[] payload = field(1, seriesFields.toArray(byte[][]::new));
        CRC32C checksum = new CRC32C();
        checksum.update(payload);
        ByteArrayOutputStream frame = new ByteArrayOutputStream();
        writeVarint(frame, payload.length);
        frame.writeBytes(
                ByteBuffer.allocate(4).putInt((int) checksum.getValue()).array());
        frame.writeBytes(payload);
        return frame.toByteArray();
    }

    private static List<String> read(byte[] stream) throws IOException {
        List<String> samples = new ArrayList<>();
        ChunkFrames frames = new ChunkFrames(
                new ByteArrayInputStream(stream),
                Window.parse("1970-01-01", "1970-01-02"),
                (labels, times, values, count) ->
                        IntStream.range(0, count).forEach(i -> samples.add(labels + " " + times[i] + " " + values[i])));
        while (frames.next()) {
            frames.decode();
        }
        return samples;
    }

    @Test
    void decodesAChunk() throws IOException {
        assertThat(read(frame(1, CHUNK))).containsExactly("{pod=p} 1000 1.0", "{pod=p} 1030 1.0");
    }

    /** Each series is one edit away from the last, so that most of their bytes are alike. */
    @Test
    void aSeriesHasItsOwnLabelsWhateverCameBefore() throws IOException {
        List<String> values = List.of("", "1", "a-job-1", "b-job-1", "é-job-1", "a-job-12", "x".repeat(300));
        Random random = new Random(7);
        List<String[]> labels = new ArrayList<>();
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        List<String> expected = new ArrayList<>();
        for (int series = 0; series < 5000; series++) {
            String[] label = {"name" + random.nextInt(40), values.get(random.nextInt(values.size()))};
            int at = random.nextInt(labels.size() + 1);
            switch (at == labels.size() ? 0 : random.nextInt(7)) {
                case 0 -> labels.add(at, label);
                case 1 -> labels.remove(at);
                case 2 -> labels.set(at, label);
                case 3 -> labels.removeIf(it -> it[1].isEmpty() || it[0].equals(label[0]));
                case 4 -> labels.sort(Comparator.comparing(it -> it[0]));
                default -> labels.get(at)[1] = label[1];
            }
            List<byte[]> fields = new ArrayList<>();
            labels.forEach(it -> fields.add(label(it[0], it[1])));
            if (random.nextInt(10) == 0) {
                fields.add(random.nextInt(fields.size() + 1), field(9, new byte[3]));
            }
            if (random.nextInt(10) > 0) {
                fields.add(chunk(1, CHUNK));
                Map<String, String> sorted = new TreeMap<>();
                labels.forEach(it -> sorted.put(it[0], it[1]));
                sorted.values().removeIf(String::isEmpty);
                expected.addAll(List.of(sorted + " 1000 1.0", sorted + " 1030 1.0"));
            }
            stream.writeBytes(frameOf(fields));
        }

        assertThat(read(stream.toByteArray())).isEqualTo(expected);
    }

    @Test
    void aLabelAfterTheSamplesIsRefused() {
        assertThatThrownBy(() -> read(frameOf(List.of(label("a", "1"), chunk(1, CHUNK), label("b", "2")))))
                .hasMessageContaining("a label after its samples");
    }

    @Test
    void aSeriesWithTooManyLabelsIsRefused() {
        assertThatThrownBy(() -> read(frameOf(Collections.nCopies(1025, label("a", "1")))))
                .hasMessageContaining("the limit of 1024 labels");
    }

    /** Five samples, 30 ms apart, from 70 ms before the last time that a long can hold. */
    @Test
    void timesThatOverflowAreOutsideTheWindow() throws IOException {
        byte[] chunk = HexFormat.of().parseHex("0005" + "f2feffffffffffffff01" + "3ff0000000000000" + "1e" + "00");

        assertThat(read(frame(1, chunk))).isEmpty();
    }

    @Test
    void aFrameThatIsCutOrHasABitFlippedIsRefused() {
        byte[] whole = frame(1, CHUNK);
        for (int at = 1; at < whole.length; at++) {
            byte[] cut = Arrays.copyOf(whole, at);
            byte[] flipped = whole.clone();
            flipped[at] ^= 4;

            assertThatThrownBy(() -> read(cut)).hasMessageContaining("cut inside a frame");
            assertThatThrownBy(() -> read(flipped)).hasMessageContaining("checksum");
        }
    }

    @Test
    void aChunkThatClaimsMoreSamplesThanItHoldsIsRefused() {
        byte[] chunk = CHUNK.clone();
        chunk[0] = 0x7f;

        assertThatThrownBy(() -> read(frame(1, chunk))).hasMessageContaining("ends before its last sample");
    }

    @Test
    void anotherEncodingIsNeverSkipped() {
        assertThatThrownBy(() -> read(frame(4, CHUNK)))
                .isInstanceOf(UnknownEncodingException.class)
                .hasMessageContaining("XOR2");
    }

    @Test
    void aHugeFrameIsRefusedBeforeItIsRead() {
        assertThatThrownBy(() -> read(HexFormat.of().parseHex("ffffffff07")))
                .hasMessageContaining("the limit is 50000000");
    }

    @Property(seed = "3", tries = 500)
    void noiseGivesSamplesOrAnIoException(@ForAll @Size(max = 90) byte[] chunk) {
        assertThat(catchThrowable(() -> read(frame(1, chunk))))
                .satisfiesAnyOf(
                        thrown -> assertThat(thrown).isNull(),
                        thrown -> assertThat(thrown).isInstanceOf(IOException.class));
    }
}
