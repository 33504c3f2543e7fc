package io.gpuaas.cost.review.explanation;

import io.gpuaas.allocation.cause.Cause;
import io.gpuaas.allocation.cause.rules.Diagnosis;
import io.gpuaas.allocation.cause.rules.Reason;
import io.gpuaas.model.text.Texts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes the evidence for each cause: the rules that matched, and the jobs or nodes with most of the time. */
final class CauseEvidence {
    private static final int MAX_NAMED = 3;

    private final Diagnosis diagnosis;

    /** The hours of each reason, in the order in which jobs and then nodes first had any. */
    private final Map<Reason, List<Place>> places = new EnumMap<>(Reason.class);

    /** A job, or else a node. */
    private static final class Place {
        final int job;
        final String node;
        double hours;

        Place(int job, String node) {
            this.job = job;
            this.node = node;
        }
    }

    CauseEvidence(ReasonTable reasons, RowIndex.Groups kept) {
        this.diagnosis = reasons.diagnosis;
        Map<Reason, Map<String, Place>> nodes = new EnumMap<>(Reason.class);
        for (int entry = 0; entry < reasons.size(); entry++) {
            int row = reasons.row(entry);
            if (kept.ofRows()[row] == RowIndex.LEFT_OUT) {
                continue;
            }
            List<Place> own = places.computeIfAbsent(reasons.reason(entry), it -> new ArrayList<>());
            int job = reasons.jobOf(row);
            Place place;
            if (job == ReasonTable.NO_JOB) {
                place = nodes.computeIfAbsent(reasons.reason(entry), it -> new HashMap<>())
                        .computeIfAbsent(
                                reasons.table.cardShareOf(row).card().node().orElse(""),
                                node -> added(own, new Place(job, node)));
            } else {
                place = !own.isEmpty() && own.get(own.size() - 1).job == job
                        ? own.get(own.size() - 1)
                        : added(own, new Place(job, ""));
            }
            place.hours += reasons.gpuHours(entry);
        }
    }

    private static Place added(List<Place> all, Place place) {
        all.add(place);
        return place;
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

    private String nameOf(Place place) {
        return place.job == ReasonTable.NO_JOB
                ? place.node
                : JobQueries.nameOf(diagnosis.jobs().get(place.job));
    }

    /** The named places with most hours, the earlier first in a tie. */
    private List<Place> largest(List<Place> all) {
        List<Place> most = new ArrayList<>();
        for (Place place : all) {
            if ((most.size() < MAX_NAMED || place.hours > most.get(MAX_NAMED - 1).hours)
                    && !nameOf(place).isEmpty()) {
                most.add(place);
                most.sort(Comparator.comparingDouble(it -> -it.hours));
                most.subList(Math.min(MAX_NAMED, most.size()), most.size()).clear();
            }
        }
        return most;
    }

    private String words(Reason reason, List<Place> times) {
        String most = largest(times).stream()
                .map(it -> Texts.excerpt(nameOf(it)) + " (" + Phrases.number(it.hours) + ")")
                .collect(Collectors.joining(", "));
        return Phrases.hours(times.stream().mapToDouble(it -> it.hours).sum()) + ": " + reason.words()
                + (reason == Reason.LOW ? remedy() : "") + "."
                + (most.isEmpty() ? "" : (times.size() > MAX_NAMED ? " Most in " : " In ") + most + ".");
    }

    private String remedy() {
        return diagnosis.lacking().isEmpty()
                ? "; a profiler would tell"
                : "; these were not there, and might tell: " + String.join(", ", diagnosis.lacking());
    }
}
