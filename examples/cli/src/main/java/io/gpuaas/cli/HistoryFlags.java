package io.gpuaas.cli;

import io.gpuaas.adapter.kubernetes.KueueObjects;
import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.allocation.queue.WorkloadHistory;
import io.gpuaas.cost.review.Review;
import io.gpuaas.model.finding.BadInputException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The workloads that were submitted, and the queues that they waited in. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class HistoryFlags {
    @Mixin
    KueueFlags kueue;

    @Option(names = "--history", paramLabel = "FILE", description = "CSV with submit, start, end, gpus and queue.")
    @Nullable
    Path usage;

    @Option(
            names = "--history-sacct",
            paramLabel = "FILE",
            description = "The output of sacct --parsable2, with Submit.")
    @Nullable
    Path sacct;

    @Option(
            names = "--queue-by",
            paramLabel = "COLUMN",
            description = "What names a job's queue. Default: queue, or Slurm's partition.")
    @Nullable
    String queueColumn;

    @Option(names = "--queues", paramLabel = "FILE", description = "Kueue manifests of the queues as they are.")
    @Nullable
    Path queues;

    Consumer<Review.Builder> read(ZoneId zone) {
        if (usage != null && sacct != null) {
            throw new BadInputException("Give --history or --history-sacct, not both.");
        }
        Optional<KueueObjects> present = kueue.read();
        Optional<WorkloadHistory> history = Optional.ofNullable(usage)
                .map(file -> WorkloadHistory.readUsage(file, zone, Objects.requireNonNullElse(queueColumn, "queue")))
                .or(() -> Optional.ofNullable(sacct)
                        .map(file -> WorkloadHistory.readSacct(
                                file, zone, Objects.requireNonNullElse(queueColumn, "partition"))))
                .or(() -> present.map(KueueObjects::history));
        Optional<QueueSet> set = Optional.ofNullable(queues)
                .map(file -> KueueFlags.applied(present, file))
                .or(() -> present.map(KueueObjects::queues));
        return review -> {
            history.ifPresent(review::history);
            set.ifPresent(review::queues);
        };
    }
}
