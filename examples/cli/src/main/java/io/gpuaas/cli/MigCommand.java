package io.gpuaas.cli;

import io.gpuaas.adapter.kubernetes.MigConfig;
import io.gpuaas.allocation.mig.MigLayout;
import io.gpuaas.allocation.mig.MigPlan;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.MigProfile;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "mig",
        description = "Checks MIG layouts, packs a demand onto the fewest cards, and writes their configuration.",
        customSynopsis =
                "gpuaas mig --model MODEL (--check LAYOUT... | --pack PROFILE=N,... | --fit GIB,ACTIVITY[,N]...) [OPTIONS]",
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class MigCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Option(
            names = "--model",
            required = true,
            paramLabel = "MODEL",
            description = "Such as 'NVIDIA H100 80GB HBM3'. Alone, it lists the profiles.")
    String model;

    @Option(
            names = "--check",
            paramLabel = "LAYOUT",
            description = "One card's instances, such as 3g.40gb@4,2g.20gb. Repeat it for each card.")
    List<String> layouts = new ArrayList<>();

    @Option(names = "--pack", split = ",", paramLabel = "PROFILE=N", description = "The instances that are needed.")
    List<String> demand = new ArrayList<>();

    @Option(
            names = "--fit",
            paramLabel = "GIB,ACTIVITY[,N]",
            description =
                    "Adds the smallest profile for N workloads with this memory and this activity on a whole card, such as 14,10%%,6.")
    List<String> workloads = new ArrayList<>();

    @Option(names = "--spare", paramLabel = "SHARE", description = "What --fit leaves of a profile. Default: 20%%.")
    String spare = "20%";

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "table (default), json, csv, mig-parted or time-slicing.")
    String format = "table";

    @Option(names = "--cards-per-node", paramLabel = "N", description = "For mig-parted. Default: 8.")
    int cardsPerNode = 8;

    @Option(
            names = "--replicas",
            split = ",",
            paramLabel = "PROFILE=N",
            description = "For time-slicing. gpu=N is for whole cards.")
    List<String> replicas = new ArrayList<>();

    @Override
    public void run() {
        if (!replicas.isEmpty() && !format.equalsIgnoreCase("time-slicing")) {
            throw new BadInputException("--replicas is for --format time-slicing.");
        }
        MigPlan plan = plan();
        Format.print(
                spec,
                switch (format.toLowerCase(Locale.ROOT)) {
                    case "table" -> plan.toTable();
                    case "json" -> plan.toJson();
                    case "csv" -> plan.toCsv();
                    case "mig-parted" -> MigConfig.toMigParted(plan, cardsPerNode);
                    case "time-slicing" ->
                        MigConfig.toTimeSlicing(plan, counts(replicas, "Write --replicas as 1g.10gb=4."));
                    default ->
                        throw new BadInputException("Give --format table, json, csv, mig-parted or time-slicing.");
                });
        Format.printFindings(spec, plan.findings());
    }

    private MigPlan plan() {
        Map<String, Integer> wanted = counts(demand, "Write --pack as 1g.10gb=4,3g.40gb=1.");
        workloads.forEach(it -> addFitting(it, wanted));
        if (wanted.isEmpty()) {
            return MigPlan.of((layouts.isEmpty() ? List.of("") : layouts)
                    .stream()
                            .map(it -> MigLayout.of(
                                    model,
                                    Stream.of(it.split("[,;\\s]+", -1))
                                            .filter(word -> !word.isEmpty())
                                            .toArray(String[]::new)))
                            .toList());
        }
        if (!layouts.isEmpty()) {
            throw new BadInputException(
                    "--check measures cards as they are, and --pack and --fit plan new ones. Give one or the other.");
        }
        return MigPlan.pack(model, wanted);
    }

    private static Map<String, Integer> counts(List<String> typed, String advice) {
        Map<String, Integer> counts = new LinkedHashMap<>();
        for (String each : typed) {
            Map.Entry<String, String> pair = Flags.pair(each, '=', advice);
            if (!pair.getValue().strip().matches("\\d{1,6}")) {
                throw new BadInputException(advice);
            }
            counts.merge(pair.getKey(), Integer.valueOf(pair.getValue().strip()), Integer::sum);
        }
        return counts;
    }

    private void addFitting(String typed, Map<String, Integer> wanted) {
        Matcher fields = Pattern.compile(
                        "(?i)(\\d{1,4}(?:\\.\\d{1,9})?) *(?:GiB?|GB?)? *, *([\\d.]{1,12} *%|0\\.\\d{1,9}|0(?=$))(?: *, *(\\d{1,6}))?")
                .matcher(typed.strip());
        if (!fields.matches()) {
            throw new BadInputException(
                    "Write --fit as 14,10% or 14,10%,6: GiB, activity on a whole card, and how many workloads.");
        }
        MigProfile profile = MigPlan.smallestProfile(
                        model, Double.parseDouble(fields.group(1)), Flags.share(fields.group(2)), Flags.share(spare))
                .orElseThrow(() -> new BadInputException("No profile has " + fields.group(1) + " GiB with " + spare
                        + " spare. Lower --spare, or use a card with no MIG."));
        spec.commandLine().getErr().println(fields.group(1) + " GiB at " + fields.group(2) + " fits " + profile + ".");
        wanted.merge(profile.toString(), fields.group(3) == null ? 1 : Integer.parseInt(fields.group(3)), Integer::sum);
    }
}
