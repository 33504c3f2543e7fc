package io.gpuaas.allocation.ledger.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.io.LimitedInput;
import io.gpuaas.model.io.SmallFiles;
import io.gpuaas.model.text.Texts;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * The container format of a saved day: a version line, the zlib-compressed parts, and a checksum of both. The format
 * must stay compatible; see docs/reference/formats.md.
 */
final class DayFile {
    private static final int VERSION = 4;
    private static final Pattern FIRST_LINE = Pattern.compile("gpuaas ledger ([1-9]\\d{0,8})\n");
    private static final int MAX_FIRST_LINE_BYTES = 32;
    private static final int MAX_MEBIBYTES = 512;

    /** Deflate's maximum compression ratio. */
    private static final int MAX_COMPRESSION_RATIO = 1032;

    private DayFile() {}

    static byte[] encode(List<LedgerPart> parts) {
        byte[] plain = new PartWriter().write(parts);
        SmallFiles.requireSmall("One day of the ledger", plain.length, MAX_MEBIBYTES);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.writeBytes(("gpuaas ledger " + VERSION + "\n").getBytes(UTF_8));
        try (OutputStream body = new DeflaterOutputStream(file)) {
            body.write(plain);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        file.writeBytes(ByteBuffer.allocate(Integer.BYTES)
                .putInt(checksum(file.toByteArray(), file.size()))
                .array());
        return file.toByteArray();
    }

    /** The checksum that the file states, by which a later read can know that it is the same. */
    static int statedChecksum(byte[] bytes) {
        return bytes.length < Integer.BYTES ? 0 : ByteBuffer.wrap(bytes).getInt(bytes.length - Integer.BYTES);
    }

    /** {@code file} says where the bytes are from. */
    static List<LedgerPart> decode(String file, byte[] bytes) {
        Matcher line = FIRST_LINE.matcher(
                new String(bytes, 0, Math.min(bytes.length, MAX_FIRST_LINE_BYTES), StandardCharsets.ISO_8859_1));
        if (!line.lookingAt()) {
            throw damaged(file, "it does not begin as a ledger does");
        }
        if (Integer.parseInt(line.group(1)) > VERSION) {
            throw new BadInputException(file + ": it is in the newer ledger format " + line.group(1)
                    + ", and this release reads up to " + VERSION + ". Upgrade gpuaas.");
        }
        int end = bytes.length - Integer.BYTES;
        if (end < line.end() || checksum(bytes, end) != statedChecksum(bytes)) {
            throw damaged(file, "its checksum is wrong");
        }

        try (InputStream body =
                new InflaterInputStream(new ByteArrayInputStream(bytes, line.end(), end - line.end()))) {
            requireSmallUnpacked(bytes, line.end(), end);
            return new PartReader(body.readAllBytes(), Integer.parseInt(line.group(1))).read();
        } catch (IOException | IllegalArgumentException e) {
            throw damaged(file, Texts.excerpt(String.valueOf(e.getMessage())));
        }
    }

    /** Checks the size before parsing, because parsing up to the limit would take gigabytes of memory. */
    private static void requireSmallUnpacked(byte[] bytes, int from, int to) throws IOException {
        if (to - from > (MAX_MEBIBYTES << 20) / MAX_COMPRESSION_RATIO) {
            try (InputStream body = new InflaterInputStream(new ByteArrayInputStream(bytes, from, to - from))) {
                LimitedInput.inAll(body, MAX_MEBIBYTES).transferTo(OutputStream.nullOutputStream());
            }
        }
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }

    private static BadInputException damaged(String file, String cause) {
        return new BadInputException(file + ": this ledger is damaged: " + cause
                + ". Restore it from a backup, or move it away and meter that day again.");
    }
}
