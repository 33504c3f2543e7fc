package io.gpuaas.benchmarks;

import com.google.protobuf.CodedOutputStream;
import io.gpuaas.testbed.Series;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * Writes one block of Prometheus's storage, in the format of its tsdb/docs/format. Remote write would take hours over
 * the 15 million series of a month of pods.
 */
final class BlockWriter {
    /** Prometheus also ends a chunk where its head block ends. */
    private static final long HEAD_MILLIS = Duration.ofHours(2).toMillis();

    private record Chunk(long first, long last, ByteBuffer data) {}

    /** {@code labels} are name, value, name, value and so on. */
    private record Stored(List<String> labels, List<Chunk> chunks) {}

    private final Map<String, String> symbols = new HashMap<>();
    private final List<Stored> all = new ArrayList<>();

    void add(Series series) {
        List<String> labels = new ArrayList<>(2 * series.labels().size());
        series.labels().forEach((name, value) -> Collections.addAll(labels, symbol(name), symbol(value)));
        List<Chunk> chunks = new ArrayList<>();
        for (int from = 0, to = 0; from < series.size(); from = to) {
            long headEnd = (series.time(from) / HEAD_MILLIS + 1) * HEAD_MILLIS;
            while (to < series.size() && to - from < XorEncoder.CHUNK && series.time(to) < headEnd) {
                to++;
            }
            byte[] data = XorEncoder.chunk(series::time, series::valueBits, from, to);
            chunks.add(new Chunk(series.time(from), series.time(to - 1), ByteBuffer.wrap(data)));
        }
        all.add(new Stored(labels, chunks));
    }

    private String symbol(String text) {
        return symbols.computeIfAbsent(text, it -> it);
    }

    /** Writes the series, which must lie in the period, as a new folder within Prometheus's. */
    void write(Path data, long from, long to) throws IOException {
        String id = "%026d".formatted(from);
        Path chunks = Files.createDirectories(data.resolve(id).resolve("chunks"));
        all.sort((one, other) -> compare(one.labels(), other.labels()));
        try (Output index = new Output(chunks.resolveSibling("index"));
                Output segment = new Output(chunks.resolve("000001"))) {
            index.write(ByteBuffer.allocate(5).putInt(0xBAAAD700).put((byte) 2).array());
            segment.write(
                    ByteBuffer.allocate(8).putInt(0x85BD40DD).put((byte) 1).array());
            writeIndex(index, segment);
        }
        Files.writeString(chunks.resolveSibling("meta.json"), """
                {"ulid": "%s", "minTime": %d, "maxTime": %d, "stats": {"numSeries": %d},
                 "compaction": {"level": 4, "sources": ["%1$s"]}, "version": 1}
                """.formatted(id, from, to, all.size()));
    }

    private static int compare(List<String> one, List<String> other) {
        for (int i = 0; i < Math.min(one.size(), other.size()); i++) {
            if (!one.get(i).equals(other.get(i))) {
                return one.get(i).compareTo(other.get(i));
            }
        }
        return one.size() - other.size();
    }

    private void writeIndex(Output index, Output segment) throws IOException {
        Map<String, Integer> ids = new LinkedHashMap<>();
        new TreeSet<>(symbols.keySet()).forEach(symbol -> ids.put(symbol, ids.size()));
        long symbolsAt = index.position;
        index.writeTable(ids.size(), out -> {
            for (String symbol : ids.keySet()) {
                out.writeStringNoTag(symbol);
            }
        });
        long seriesAt = index.position;
        Map<String, Map<String, IntStream.Builder>> postings = new HashMap<>();
        for (Stored series : all) {
            index.align(16);
            for (int i = -2; i < series.labels().size(); i += 2) {
                // The empty label lists every series.
                postings.computeIfAbsent(i < 0 ? "" : series.labels().get(i), name -> new HashMap<>())
                        .computeIfAbsent(i < 0 ? "" : series.labels().get(i + 1), value -> IntStream.builder())
                        .add((int) (index.position / 16));
            }
            index.writeRecord(0, FrameWriter.message(out -> {
                out.writeUInt32NoTag(series.labels().size() / 2);
                for (String symbol : series.labels()) {
                    out.writeUInt32NoTag(Objects.requireNonNull(ids.get(symbol)));
                }
                writeChunks(series.chunks(), out, segment);
            }));
        }
        long postingsAt = index.position;
        long offsetsAt = writePostings(postings, index);
        index.writeChecked(ByteBuffer.allocate(48)
                .putLong(symbolsAt)
                .putLong(seriesAt)
                .putLong(0)
                .putLong(0)
                .putLong(postingsAt)
                .putLong(offsetsAt)
                .array());
    }

    /** Writes the chunks to the segment, and their times and places to the series' entry. */
    private static void writeChunks(List<Chunk> chunks, CodedOutputStream entry, Output segment) throws IOException {
        entry.writeUInt32NoTag(chunks.size());
        long lastPlace = 0;
        for (int i = 0; i < chunks.size(); i++) {
            Chunk chunk = chunks.get(i);
            if (i == 0) {
                entry.writeSInt64NoTag(chunk.first());
                entry.writeUInt64NoTag(chunk.last() - chunk.first());
                entry.writeUInt64NoTag(segment.position);
            } else {
                entry.writeUInt64NoTag(chunk.first() - chunks.get(i - 1).last());
                entry.writeUInt64NoTag(chunk.last() - chunk.first());
                entry.writeSInt64NoTag(segment.position - lastPlace);
            }
            lastPlace = segment.position;
            // The first byte names the encoding, and is not part of the length.
            segment.writeRecord(
                    1,
                    ByteBuffer.allocate(1 + chunk.data().remaining())
                            .put((byte) 1)
                            .put(chunk.data())
                            .array());
        }
    }

    /** Returns the place of the table of their offsets, which follows them. */
    private static long writePostings(Map<String, Map<String, IntStream.Builder>> postings, Output index)
            throws IOException {
        byte[] offsets = FrameWriter.message(out -> {
            for (Map.Entry<String, Map<String, IntStream.Builder>> name : new TreeMap<>(postings).entrySet()) {
                for (Map.Entry<String, IntStream.Builder> value : new TreeMap<>(name.getValue()).entrySet()) {
                    index.align(4);
                    out.writeUInt32NoTag(2);
                    out.writeStringNoTag(name.getKey());
                    out.writeStringNoTag(value.getKey());
                    out.writeUInt64NoTag(index.position);
                    int[] series = value.getValue().build().toArray();
                    index.writeTable(series.length, list -> {
                        for (int id : series) {
                            list.writeFixed32NoTag(Integer.reverseBytes(id));
                        }
                    });
                }
            }
        });
        long place = index.position;
        index.writeTable(postings.values().stream().mapToInt(Map::size).sum(), out -> out.writeRawBytes(offsets));
        return place;
    }

    private static final class Output implements AutoCloseable {
        private final OutputStream out;
        private long position;

        Output(Path file) throws IOException {
            this.out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 16);
        }

        void write(byte[] bytes) throws IOException {
            out.write(bytes);
            position += bytes.length;
        }

        void align(int size) throws IOException {
            write(new byte[Math.floorMod(-position, size)]);
        }

        void writeChecked(byte[] bytes) throws IOException {
            CRC32C checksum = new CRC32C();
            checksum.update(bytes);
            write(bytes);
            write(ByteBuffer.allocate(Integer.BYTES)
                    .putInt((int) checksum.getValue())
                    .array());
        }

        void writeRecord(int uncountedBytes, byte[] bytes) throws IOException {
            write(FrameWriter.message(length -> length.writeUInt32NoTag(bytes.length - uncountedBytes)));
            writeChecked(bytes);
        }

        void writeTable(int count, FrameWriter.Fields entries) throws IOException {
            byte[] table = FrameWriter.message(fields -> {
                fields.writeFixed32NoTag(Integer.reverseBytes(count));
                entries.writeTo(fields);
            });
            write(ByteBuffer.allocate(Integer.BYTES).putInt(table.length).array());
            writeChecked(table);
        }

        @Override
        public void close() throws IOException {
            out.close();
        }
    }
}
