package io.gpuaas.cli;

import io.gpuaas.model.finding.BadInputException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The MIG geometry of models that gpuaas does not know. */
final class MigFlags {
    @Option(
            names = "--mig-slices",
            paramLabel = "MODEL=N",
            description = "The compute slices of a model that is not known. May be repeated.")
    List<String> migSlices = new ArrayList<>();

    Map<String, Integer> slicesByModel() {
        String advice = "Write --mig-slices as 'NVIDIA A30=4'.";
        Map<String, Integer> slices = new LinkedHashMap<>();
        for (String declared : migSlices) {
            Map.Entry<String, String> pair = Flags.pair(declared, '=', advice);
            if (!pair.getValue().strip().matches("\\d{1,3}")) {
                throw new BadInputException(advice);
            }
            slices.put(pair.getKey(), Integer.parseInt(pair.getValue().strip()));
        }
        return slices;
    }
}
