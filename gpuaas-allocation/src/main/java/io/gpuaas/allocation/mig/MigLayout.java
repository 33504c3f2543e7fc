package io.gpuaas.allocation.mig;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigGeometry;
import io.gpuaas.model.hardware.MigPlacement;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.text.Texts;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The MIG instances on one card. A layout always satisfies the card's placement rules. Immutable. */
public final class MigLayout implements JsonResult {
    private record Request(MigProfile profile, int memorySlices, List<Integer> starts) {}

    private final PlacementRules rules;
    private final List<MigInstance> instances;
    private final int taken;

    MigLayout(PlacementRules rules, List<MigInstance> instances) {
        this.rules = rules;
        this.instances = instances.stream()
                .sorted(Comparator.comparingInt(MigInstance::start))
                .toList();
        this.taken = instances.stream()
                .mapToInt(it -> rules.bitsOf(it.profile(), it.start()))
                .reduce(0, (one, other) -> one | other);
    }

    /**
     * Places profiles such as {@code 3g.40gb}. Write {@code 3g.40gb@4} to fix an instance's first memory slice.
     *
     * @throws BadInputException with the rule that is broken, if no places can be found
     */
    public static MigLayout of(String model, String... instances) {
        PlacementRules rules = PlacementRules.of(model);
        List<Request> requests = Stream.of(instances)
                .map(text -> request(rules, text))
                .sorted(Comparator.comparingInt((Request it) -> it.starts().size())
                        .thenComparing(Request::profile, rules.largestFirst()))
                .toList();
        MigGeometry card = rules.geometry();
        requireAtMost(requests, it -> it.profile().computeSlices(), card.computeSlices(), "compute slices");
        requireAtMost(requests, Request::memorySlices, card.memorySlices(), "memory slices");
        requireAtMost(
                requests, it -> PlacementRules.takesMedia(it.profile()) ? 1 : 0, 1, "sets of media engines (+me)");
        Deque<MigInstance> placed = new ArrayDeque<>();
        if (!place(rules, requests, 0, placed)) {
            throw new BadInputException(requests.stream()
                    .distinct()
                    .map(it -> it.profile() + " takes " + Texts.count(it.memorySlices(), "memory slice") + " from "
                            + it.starts())
                    .collect(Collectors.joining("; ", "These instances would overlap wherever they start: ", ".")));
        }
        return new MigLayout(rules, List.copyOf(placed));
    }

    private static Request request(PlacementRules rules, String text) {
        String[] parts = text.split("@", 2);
        MigProfile profile = MigProfile.of(parts[0]);
        MigPlacement placement = rules.placementOf(profile);
        List<Integer> starts = placement.starts();
        List<Integer> wanted = starts.stream()
                .filter(start -> parts.length == 1 || parts[1].strip().equals(start.toString()))
                .toList();
        if (wanted.isEmpty()) {
            throw new BadInputException(Texts.excerpt(text) + ": " + profile + " can start only at " + starts);
        }
        return new Request(profile, placement.memorySlices(), wanted);
    }

    private static void requireAtMost(List<Request> requests, ToIntFunction<Request> need, int max, String what) {
        int sum = requests.stream().mapToInt(need).sum();
        if (sum > max) {
            throw new BadInputException("These instances need " + sum + " " + what + ", and a card has " + max + ".");
        }
    }

    /** High starts first, as they leave room for the largest profiles. */
    private static boolean place(PlacementRules rules, List<Request> rest, int taken, Deque<MigInstance> placed) {
        if (rest.isEmpty()) {
            return true;
        }
        Request next = rest.get(0);
        for (int i = next.starts().size() - 1; i >= 0; i--) {
            int bits = rules.bitsOf(next.profile(), next.starts().get(i));
            if ((bits & taken) == 0 && place(rules, rest.subList(1, rest.size()), taken | bits, placed)) {
                placed.add(ImmutableMigInstance.builder()
                        .profile(next.profile())
                        .start(next.starts().get(i))
                        .build());
                return true;
            }
        }
        return false;
    }

    /** The card's model, whose placement rules it keeps. */
    public CardModel model() {
        return rules.model();
    }

    /** The instances, ordered by their first memory slice. */
    public List<MigInstance> instances() {
        return instances;
    }

    /** How many more of a profile fit, with no instance moved. */
    public int roomFor(MigProfile profile) {
        int room = PlacementRules.room(rules.placementOf(profile), taken);
        return PlacementRules.takesMedia(profile)
                ? Math.min(room, instances.stream().anyMatch(it -> PlacementRules.takesMedia(it.profile())) ? 0 : 1)
                : room;
    }

    /** The compute slices that no instance uses, including stranded ones. */
    public int freeComputeSlices() {
        return rules.geometry().computeSlices()
                - instances.stream()
                        .mapToInt(it -> it.profile().computeSlices())
                        .sum();
    }

    /** The free compute slices that no profile can get, as their memory is taken. */
    public int strandedComputeSlices() {
        return freeComputeSlices()
                - PlacementRules.room(rules.geometry().placements().get(0), taken);
    }

    PlacementRules rules() {
        return rules;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof MigLayout that && model().equals(that.model()) && instances.equals(that.instances);
    }

    @Override
    public int hashCode() {
        return instances.hashCode();
    }

    @Override
    public String toString() {
        return instances.stream().map(MigInstance::toString).collect(Collectors.joining(" "));
    }
}
