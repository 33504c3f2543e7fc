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
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

/** Broken frames. That whole ones decode rightly is tested against a real Prometheus, in the testbed. */
class ChunkFramesTest {
    /** Two samples of 1.0, at 1000 ms and 30 ms later, written by hand from the format's description. */
    private static final byte[] CHUNK = HexFormat.of().parseHex("0002" + "d00f" + "3ff0000000000000" + "1e" + "00");

    private static byte[] field(int number, byte[]... parts) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        Stream.of(parts).forEach(body::writeBytes);
        ByteArrayOutputStream field = new ByteArrayOutputStream();
        field.write(number << 3 | 2);
        field.write(body.size());
        field.writeBytes(body.toByteArray());
        return field.toByteArray();
    }

    private static byte[] frame(int encoding, byte[] chunk) {
        byte[] label = field(1, field(1, "pod".getBytes(UTF_8)), field(2, "p".getBytes(UTF_8)));
        byte[] payload = field(1, label, field(2, new byte[] {3 << 3, (byte) encoding}, field(4, chunk)));
        CRC32C checksum = new CRC32C();
        checksum.update(payload);
        byte[] frame = new byte[5 + payload.length];
        ByteBuffer.wrap(frame)
                .put((byte) payload.length)
                .putInt((int) checksum.getValue())
                .put(payload);
        return frame;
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
