package io.gpuaas.cost.review;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.diagnosis.Diagnosis;
import io.gpuaas.allocation.diagnosis.Reason;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.quantity.GpuTime;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Words for each cause: the rules that applied, and where most of their time was. */
final class Evidence {
    private static final int MOST_NAMED = 3;

    private final Diagnosis diagnosis;
    private final Map<Reason, Map<String, GpuTime>> places = new EnumMap<>(Reason.class);

    Evidence(Diagnosis diagnosis, Ledger reasons) {
        this.diagnosis = diagnosis;
        reasons.by(Diagnosis.REASON, Diagnosis.JOB, "node")
                .forEach((key, usage) -> places.computeIfAbsent(Review.reasonOf(key), it -> new TreeMap<>())
                        .merge(
                                key.get(Diagnosis.JOB)
                                        .map(index ->
                                                Jobs.nameOf(diagnosis.jobs().get(Integer.parseInt(index))))
                                        .or(() -> key.get("node"))
                                        .orElse(""),
                                usage.allocated(),
                                GpuTime::plus));
    }

    List<String> of(Cause cause) {
        List<String> lines = new ArrayList<>();
        places.forEach((reason, times) -> {
            if (reason.cause() == cause) {
                lines.add(words(reason, times));
            }
        });
        return lines;
    }

    private String words(Reason reason, Map<String, GpuTime> times) {
        String most = times.entrySet().stream()
                .filter(it -> !it.getKey().isEmpty())
                .sorted(Map.Entry.<String, GpuTime>comparingByValue().reversed())
                .limit(MOST_NAMED)
                .map(it -> Texts.excerpt(it.getKey()) + " ("
                        + Words.number(it.getValue().hours().doubleValue()) + ")")
                .collect(Collectors.joining(", "));
        return Words.hours(times.values().stream()
                        .reduce(GpuTime.ZERO, GpuTime::plus)
                        .hours()
                        .doubleValue())
                + ": " + reason.words() + (reason == Reason.LOW ? remedy() : "") + "."
                + (most.isEmpty() ? "" : (times.size() > MOST_NAMED ? " Most in " : " In ") + most + ".");
    }

    private String remedy() {
        return diagnosis.lacking().isEmpty()
                ? "; a profiler would tell"
                : "; these were not there, and might tell: " + String.join(", ", diagnosis.lacking());
    }
}
