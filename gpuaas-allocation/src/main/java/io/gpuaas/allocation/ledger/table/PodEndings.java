package io.gpuaas.allocation.ledger.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.metrics.dialect.JobDetails;
import io.gpuaas.model.time.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * How pods ended. A day is final long before its pods end, so this cannot be a label of their rows. Each end is a count
 * of one millisecond, whose role is the outcome and whose number is a hash of the pod's UID.
 */
public final class PodEndings {
    private static final List<JobDetails.Outcome> OUTCOMES = List.of(JobDetails.Outcome.values());

    /** The sorted hashes of each outcome's pods. */
    private final List<long[]> pods = new ArrayList<>();

    public PodEndings(HoldingTable table) {
        for (JobDetails.Outcome outcome : OUTCOMES) {
            LongStream.Builder hashes = LongStream.builder();
            table.counts(TokenKey.Source.ENDING)
                    .forEach(rows -> rows.forEach(rows.span(), (key, time, counts) -> {
                        if (key.role().equals(outcome.toString())) {
                            hashes.add(counts[0]);
                        }
                    }));
            pods.add(hashes.build().sorted().toArray());
        }
    }

    /** The end is dated just before {@code time}, so that it lies in the window that has the pod's last moment. */
    public static void write(TokenWriter out, String cluster, String uid, long time, JobDetails.Outcome outcome) {
        long[] counts = new long[TokenCount.KINDS];
        counts[0] = hashOf(uid);
        out.addRow(
                new TokenKey(TokenKey.Source.ENDING, cluster, "", "", outcome.toString()),
                new Span(time - 1, time),
                counts);
    }

    /** The low 63 bits of FNV-1a. Saved ledgers rely on it. */
    private static long hashOf(String uid) {
        long hash = 0xcbf29ce484222325L;
        for (byte next : uid.getBytes(UTF_8)) {
            hash = (hash ^ (next & 0xff)) * 0x100000001b3L;
        }
        return hash & Long.MAX_VALUE;
    }

    /** The position of an owner's outcome among all outcomes, or -1 if it had not ended. */
    public int indexOf(int owner, HoldingTable table) {
        String uid = table.owners().label(owner, DcgmDialect.POD_UID_LABEL);
        long hash = uid == null ? -1 : hashOf(uid);
        return IntStream.range(0, pods.size())
                .filter(i -> Arrays.binarySearch(pods.get(i), hash) >= 0)
                .findFirst()
                .orElse(-1);
    }

    public @Nullable String outcomeOf(int owner, HoldingTable table) {
        int index = indexOf(owner, table);
        return index < 0 ? null : OUTCOMES.get(index).toString();
    }
}
