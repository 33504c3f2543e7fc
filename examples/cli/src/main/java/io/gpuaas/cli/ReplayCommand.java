package io.gpuaas.cli;

import io.gpuaas.adapter.kubernetes.KueueObjects;
import io.gpuaas.adapter.kubernetes.KueueScenario;
import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.allocation.queue.Replay;
import io.gpuaas.allocation.queue.WorkloadHistory;
import io.gpuaas.allocation.topology.TopologyRequest;
import io.gpuaas.cost.queueing.WhatIf;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.BadInputException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "replay",
        description = "Predicts Kueue's decisions for a scenario, or runs a real history under other quotas.",
        customSynopsis = {
            "gpuaas replay SCENARIO [--format FORMAT]",
            "   or: gpuaas replay (--kueue FILE | --live | --sacct FILE | --usage FILE) --queues FILE... [OPTIONS]"
        },
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class ReplayCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Parameters(arity = "0..1", paramLabel = "SCENARIO", description = "Objects and steps, in JSON or YAML.")
    @Nullable
    Path scenario;

    @Mixin
    KueueFlags kueue;

    @Option(names = "--sacct", paramLabel = "FILE", description = "The output of sacct --parsable2, with Submit.")
    @Nullable
    Path sacct;

    @Option(names = "--usage", paramLabel = "FILE", description = "CSV with submit, start, end, gpus and queue.")
    @Nullable
    Path usage;

    @Option(
            names = "--queues",
            paramLabel = "FILE",
            description = "Kueue manifests to try, applied over any that were read. May be repeated.")
    List<Path> queues = new ArrayList<>();

    @Option(
            names = "--queue-by",
            paramLabel = "COLUMN",
            description = "What names a job's queue. Default: partition for --sacct, queue for --usage.")
    @Nullable
    String queueColumn;

    @Option(
            names = "--topology",
            paramLabel = "REQUEST",
            description = "Also replays with required=LABEL, preferred=LABEL or unconstrained on every workload.")
    @Nullable
    String topology;

    @Option(names = "--zone", paramLabel = "ZONE", description = "For times with no offset. Default: UTC.")
    ZoneId zone = ZoneOffset.UTC;

    @Option(
            names = "--checkpoint",
            paramLabel = "DURATION",
            description = "How often workloads save their work. Default: never.")
    @Nullable
    Duration checkpoint;

    @Option(names = "--prices", paramLabel = "FILE", description = "A rate card, for the queueing cost.")
    @Nullable
    Path prices;

    @Option(names = "--format", paramLabel = "FORMAT", description = Format.HELP)
    Format format = Format.TABLE;

    @Override
    public void run() {
        if (scenario == null) {
            WhatIf cases = whatIf();
            format.print(spec, cases::toTable, cases::toJson, cases::toCsv);
            Format.printFindings(spec, cases.findings());
        } else if (spec.commandLine().getParseResult().matchedOptions().stream()
                .allMatch(it -> it.longestName().equals("--format"))) {
            KueueScenario steps = KueueScenario.read(scenario);
            format.print(spec, steps::toTable, steps::toJson, steps::toCsv);
            Format.printFindings(spec, steps.findings());
        } else {
            throw new BadInputException("A scenario takes only --format. For several sets of queues, repeat --queues.");
        }
    }

    private WhatIf whatIf() {
        Optional<RateCard> rates = Optional.ofNullable(prices).map(RateCard::read);
        Optional<KueueObjects> present = kueue.read();
        WorkloadHistory history = history(present);
        Map<String, QueueSet> sets = new LinkedHashMap<>();
        present.ifPresent(it -> sets.put("as it is", it.queues()));
        boolean namesDiffer = queues.stream().map(Path::getFileName).distinct().count() == queues.size();
        queues.forEach(file ->
                sets.put(String.valueOf(namesDiffer ? file.getFileName() : file), KueueFlags.applied(present, file)));
        Map<String, Replay> replays = new LinkedHashMap<>();
        sets.forEach((name, set) -> {
            replays.put(name, replay(history, set));
            if (topology != null && canPlace(set, TopologyRequest.parse(topology))) {
                replays.put(name + " + topology", replay(history.withTopology(TopologyRequest.parse(topology)), set));
            }
        });
        if (topology != null && replays.size() == sets.size()) {
            throw new BadInputException(
                    "--topology needs a flavor that has a Topology with that level, and its Nodes.");
        }
        WhatIf cases = null;
        for (Map.Entry<String, Replay> it : replays.entrySet()) {
            cases = cases == null ? WhatIf.of(it.getKey(), it.getValue()) : cases.with(it.getKey(), it.getValue());
        }
        if (cases == null) {
            throw new BadInputException("Give the quotas to try with --queues FILE.");
        }
        return rates.map(cases::withRates).orElse(cases);
    }

    private static boolean canPlace(QueueSet set, TopologyRequest request) {
        return set.topologies().stream()
                .filter(it -> set.flavors().stream()
                        .anyMatch(flavor -> flavor.topology().equals(Optional.of(it.name()))))
                .anyMatch(it -> request.level().stream().allMatch(it.levels()::contains));
    }

    private Replay replay(WorkloadHistory history, QueueSet set) {
        return checkpoint == null ? Replay.of(history, set) : Replay.of(history, set, checkpoint);
    }

    private WorkloadHistory history(Optional<KueueObjects> present) {
        if (sacct != null && usage != null) {
            throw new BadInputException("Give --sacct or --usage, not both.");
        }
        if (sacct != null) {
            return WorkloadHistory.readSacct(sacct, zone, Objects.requireNonNullElse(queueColumn, "partition"));
        }
        if (usage != null) {
            return WorkloadHistory.readUsage(usage, zone, Objects.requireNonNullElse(queueColumn, "queue"));
        }
        if (queueColumn != null) {
            throw new BadInputException("--queue-by is for --sacct and --usage.");
        }
        return present.orElseThrow(() -> new BadInputException(
                        "Give a scenario file, or a history: --kueue, --live, --sacct or --usage."))
                .history();
    }
}
