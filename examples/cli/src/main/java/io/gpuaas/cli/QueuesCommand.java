package io.gpuaas.cli;

import io.gpuaas.adapter.kubernetes.KueueObjects;
import io.gpuaas.allocation.queue.QueueState;
import io.gpuaas.model.finding.BadInputException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "queues",
        description = "Shows Kueue's quotas and their use, why each workload waits, and what a change would do now.",
        customSynopsis = "gpuaas queues (--kueue FILE | --live) [OPTIONS]",
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class QueuesCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Mixin
    KueueFlags kueue;

    @Option(
            names = "--apply",
            paramLabel = "FILE",
            description = "Shows the state once these queues, cohorts or flavors were applied. It changes no cluster.")
    @Nullable
    Path changes;

    @Option(names = "--format", paramLabel = "FORMAT", description = Format.HELP)
    Format format = Format.TABLE;

    @Override
    public void run() {
        KueueObjects objects = kueue.read()
                .orElseThrow(() -> new BadInputException("Give --kueue FILE, --live or --kubeconfig FILE."));
        QueueState state = changes == null
                ? objects.state()
                : objects.state().withQueues(KueueFlags.applied(Optional.of(objects), changes));
        format.print(spec, state::toTable, state::toJson, state::toCsv);
        Format.printFindings(spec, state.findings());
    }
}
