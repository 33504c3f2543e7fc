package io.gpuaas.allocation.meter.join;

import io.gpuaas.allocation.meter.join.JobSpread.Place;
import io.gpuaas.allocation.meter.join.NodeDevices.Kind;
import io.gpuaas.allocation.meter.lifecycle.DeviceUnit;
import io.gpuaas.allocation.meter.lifecycle.GpuDemand;
import io.gpuaas.allocation.meter.lifecycle.Lifetime;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.text.LabelNames;
import io.gpuaas.model.value.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Divides one Slurm job's GPUs among its nodes: as the exporter saw them, and the rest evenly, as far as other jobs leave room. GPUs
 * that fit nowhere get no node, since the job's total is certain and its spread is not.
 */
final class JobPlacement {
    private static final Comparator<DeviceUnit> MOST_SPECIFIC_FIRST = Comparator.comparing(
                    (DeviceUnit it) -> it.profile() == null)
            .thenComparing(it -> it.model().isEmpty());

    /** A device on which the exporter named the job. */
    private record Device(Place place, Kind kind) {}

    final Lifetime job;
    private final Map<Place, NodeRoom> rooms;
    private final Map<Place, List<DeviceUnit>> placed = new LinkedHashMap<>();
    private final List<DeviceUnit> rest;

    /** The nodes that may have GPUs of the job whose size is not known. */
    private final Set<Place> inDoubt = new HashSet<>();

    JobPlacement(Lifetime job, Map<Place, NodeRoom> rooms) {
        this.job = job;
        this.rooms = rooms;
        this.rest = new ArrayList<>(job.demand().devices());
        rest.sort(MOST_SPECIFIC_FIRST);
        rooms.keySet().forEach(place -> placed.put(place, new ArrayList<>()));
    }

    /** Takes the exporter's rows that name the job. Returns whether that places all its GPUs. */
    boolean placeSeen(Map<Optional<Place>, List<SampledRow>> rows) {
        if (rooms.size() == 1) {
            place(Map.of(rooms.keySet().iterator().next(), List.copyOf(rest)));
            rest.clear();
            return true;
        }
        List<Device> seen = new ArrayList<>();
        for (Place place : rooms.keySet()) {
            rows.getOrDefault(Optional.of(place), List.of()).stream()
                    .collect(Collectors.groupingBy(
                            row -> new Device(place, new Kind(row.profile())), LinkedHashMap::new, Collectors.toList()))
                    .forEach((device, alike) -> seen.addAll(Collections.nCopies(SampledRow.mostAtOnce(alike), device)));
        }
        // With more, some are of another run of the job.
        if (seen.size() <= rest.size()) {
            rest.stream().distinct().toList().forEach(unit -> matchSeen(unit, seen));
        }
        return rest.isEmpty();
    }

    /** Places the GPUs that are like this one on the devices that they may be, and takes those out of {@code seen}. */
    private void matchSeen(DeviceUnit unit, List<Device> seen) {
        Set<Kind> kinds = kindsOf(unit);
        Set<Place> places = Set.copyOf(placesFor(unit));
        Map<Place, List<DeviceUnit>> own = new HashMap<>();
        int left = Collections.frequency(rest, unit);
        for (Iterator<Device> devices = seen.iterator(); left > 0 && devices.hasNext(); ) {
            Device device = devices.next();
            if (places.contains(device.place()) && (kinds.isEmpty() || kinds.contains(device.kind()))) {
                devices.remove();
                own.computeIfAbsent(device.place(), key -> new ArrayList<>()).add(unit);
                left--;
            }
        }
        place(own);
        rest.removeIf(unit::equals);
        rest.addAll(Collections.nCopies(left, unit));
    }

    /** Spreads the GPUs that the exporter did not name. */
    void placeRest() {
        rest.stream()
                .collect(Collectors.groupingBy(unit -> unit, LinkedHashMap::new, Collectors.counting()))
                .forEach((unit, count) -> spread(unit, count.intValue()));
    }

    private void spread(DeviceUnit unit, int count) {
        Set<Kind> kinds = kindsOf(unit);
        Map<Place, Long> free = new LinkedHashMap<>();
        placesFor(unit)
                .forEach(place -> free.put(
                        place, unit.isExclusive() ? roomOn(place).free(kinds, job.held()) : NodeRoom.UNLIMITED));
        free.values().removeIf(it -> it <= 0);
        // Where the exporter names the job, it names all its devices.
        Map<Place, Long> onEmptyNodes = new LinkedHashMap<>(free);
        onEmptyNodes.keySet().removeIf(place -> !unitsOn(place).isEmpty());
        Map<Place, Long> room = sum(onEmptyNodes) >= count ? onEmptyNodes : free;
        boolean isForced =
                room.size() <= 1 || count >= sum(room) || (count == room.size() && room.equals(onEmptyNodes));
        if (!isForced && unit.isExclusive() && kindsAmong(room.keySet(), kinds).size() > 1) {
            room.keySet().stream()
                    .filter(place -> !roomOn(place).cards.isEmpty())
                    .forEach(inDoubt::add);
        } else {
            spreadEvenly(unit, count, room, kinds);
        }
    }

    private void spreadEvenly(DeviceUnit unit, int count, Map<Place, Long> room, Set<Kind> kinds) {
        Map<Place, List<DeviceUnit>> own = new HashMap<>();
        int left = count;
        for (int round = 1; left > 0 && !room.isEmpty(); round++) {
            for (Place place : List.copyOf(room.keySet()).subList(0, Math.min(left, room.size()))) {
                own.computeIfAbsent(place, key -> new ArrayList<>()).add(unit);
                room.remove(place, (long) round);
                left--;
            }
        }
        place(own);
        if (left > 0) {
            placed.computeIfAbsent(new Place(rooms.keySet().iterator().next().cluster(), ""), key -> new ArrayList<>())
                    .addAll(Collections.nCopies(left, withoutNode(unit, kinds)));
        }
    }

    private static long sum(Map<Place, Long> room) {
        return room.values().stream().mapToLong(it -> it).sum();
    }

    /** It gets the model and the size that it would have on its nodes. */
    private DeviceUnit withoutNode(DeviceUnit unit, Set<Kind> kinds) {
        return new DeviceUnit(
                null,
                placesFor(unit).stream()
                        .flatMap(place -> roomOn(place).models())
                        .findFirst()
                        .or(unit::model),
                kinds.size() == 1 && unit.isExclusive()
                        ? kinds.iterator().next().profile()
                        : unit.profile(),
                unit.deviceShare(),
                "");
    }

    /** Empty for a MIG type that none of the nodes shows. */
    private Set<Kind> kindsOf(DeviceUnit unit) {
        return NodeDevices.possibleFor(
                unit,
                rooms.values().stream()
                        .flatMap(it -> it.kinds(job.held()).stream())
                        .collect(Collectors.toSet()));
    }

    private Set<Kind> kindsAmong(Set<Place> places, Set<Kind> wanted) {
        return places.stream()
                .flatMap(place -> roomOn(place).kinds(job.held()).stream())
                .filter(wanted::contains)
                .collect(Collectors.toSet());
    }

    /** The nodes whose model has the GPU's type in its name, with those of no known model. A site's own type fits all. */
    private List<Place> placesFor(DeviceUnit unit) {
        String type = unit.model().map(JobPlacement::folded).orElse("");
        Predicate<Place> hasType =
                place -> roomOn(place).models().anyMatch(it -> folded(it).contains(type));
        boolean isKnown = !type.isEmpty() && rooms.keySet().stream().anyMatch(hasType);
        return rooms.keySet().stream()
                .filter(place -> !isKnown
                        || hasType.test(place)
                        || roomOn(place).models().findAny().isEmpty())
                .toList();
    }

    private static String folded(CardModel model) {
        return LabelNames.folded(model.name());
    }

    private NodeRoom roomOn(Place place) {
        return Objects.requireNonNull(rooms.get(place));
    }

    private List<DeviceUnit> unitsOn(Place place) {
        return Objects.requireNonNull(placed.get(place));
    }

    private void place(Map<Place, List<DeviceUnit>> units) {
        units.forEach((place, own) -> {
            roomOn(place).take(own, job.held());
            unitsOn(place).addAll(own);
        });
    }

    /** The job as each node has it. */
    Map<Place, Lifetime> lifetimes() {
        Map<Place, Lifetime> all = new LinkedHashMap<>();
        placed.forEach((place, units) -> all.put(
                place,
                job.with(GpuDemand.ofDevices(
                        units,
                        Lists.concat(
                                job.demand().unsized(),
                                inDoubt.contains(place) ? List.of(UnsizedHolders.UNTYPED) : List.of())))));
        return all;
    }
}
