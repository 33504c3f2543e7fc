package io.gpuaas.allocation.meter.samples;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.CardTime;
import io.gpuaas.allocation.ledger.table.FindingCollector;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.meter.join.HostTables;
import io.gpuaas.metrics.dialect.MigProfiles;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes the rows for the slices of a MIG card that no reported instance covers. They are free, unless an instance has gone
 * silent while its siblings still report. Then, as for a whole card, a holder seen on both sides is estimated and the rest
 * is unobserved. Only the instance's scrapes before and after a moment decide it, so the result does not depend on the
 * window.
 */
final class SilentInstances {
    /** A period in which an instance was not reported. Each side's layout is null until it is known. */
    private static final class Absence {
        long since = Long.MIN_VALUE;
        long until = Long.MAX_VALUE;

        @Nullable
        CardLayout before;

        @Nullable
        CardLayout after;
    }

    private record Rest(Span span, CardLayout layout) {}

    /** By instance id, in time order. */
    private final Map<String, List<Absence>> absences = new TreeMap<>();

    private final List<Rest> rests = new ArrayList<>(0);
    private @Nullable CardLayout first;
    private @Nullable CardLayout latest;
    private long latestEnd;

    /** Takes the card's layouts in time order. */
    void addLayout(CardLayout layout, Span span) {
        if (latest != null && (latest.isMig() || layout.isMig())) {
            for (Device gone : missingFrom(latest, layout)) {
                begin(gone.instance(), latest, latestEnd);
            }
            missingFrom(layout, latest).forEach(device -> end(device.instance(), layout, span.start()));
        }
        Rest last = rests.isEmpty() ? null : rests.get(rests.size() - 1);
        if (last != null && last.span().end() == span.start() && areAlike(last.layout(), layout)) {
            rests.set(rests.size() - 1, new Rest(last.span().hull(span), layout));
        } else if (!layout.rest().equals(Share.NONE) && !span.isEmpty()) {
            rests.add(new Rest(span, layout));
        }
        first = first == null ? layout : first;
        latest = layout;
        latestEnd = span.end();
    }

    private static boolean areAlike(CardLayout one, CardLayout other) {
        return one.card().equals(other.card())
                && one.rest().equals(other.rest())
                && missingFrom(one, other).isEmpty()
                && missingFrom(other, one).isEmpty();
    }

    /** The instances of one layout whose ids are not in the other. */
    private static List<Device> missingFrom(CardLayout layout, CardLayout other) {
        return layout.devices().stream()
                .filter(device -> !device.instance().isEmpty() && !shows(other, device.instance()))
                .toList();
    }

    private static boolean shows(@Nullable CardLayout layout, String id) {
        return layout != null && layout.indexOf(id) >= 0;
    }

    private void begin(String id, CardLayout before, long time) {
        Absence absence = new Absence();
        absence.before = before;
        absence.since = time;
        absences.computeIfAbsent(id, key -> new ArrayList<>()).add(absence);
    }

    /** Takes the scrape in which an instance is back, which may be after the metered time. */
    void end(String id, CardLayout after, long time) {
        List<Absence> own = absences.computeIfAbsent(id, key -> new ArrayList<>(List.of(new Absence())));
        Absence last = own.get(own.size() - 1);
        last.after = after;
        last.until = time;
    }

    /** Takes an instance's last scrape before the metered time. */
    void wasLastSeen(String id, CardLayout before, long time) {
        Absence earliest = absences.computeIfAbsent(id, key -> new ArrayList<>(List.of(new Absence())))
                .get(0);
        earliest.before = before;
        earliest.since = time;
    }

    /** Whether a scrape of this instance before the metered time could matter. */
    boolean lacksAtStart(String id) {
        return !rests.isEmpty() && !shows(first, id);
    }

    /** The instances whose return after the metered time could matter. */
    List<String> silentAtEnd() {
        return rests.isEmpty()
                ? List.of()
                : absences.keySet().stream().filter(id -> !shows(latest, id)).toList();
    }

    boolean hasRest() {
        return !rests.isEmpty();
    }

    void write(HostTables tables, FindingCollector collector, long maxGap, long maxOutage) {
        for (Rest rest : rests) {
            Card card = rest.layout().card();
            HoldingTable table = tables.of(card);
            Span span = rest.span();
            int room = rest.layout().rest().parts();
            int unobserved = 0;
            int gapParts = 0;
            for (Map.Entry<String, List<Absence>> own : absences.entrySet()) {
                Absence absence = absenceAt(own.getValue(), span.start());
                CardLayout before = absence == null ? null : absence.before;
                if (absence == null || before == null || span.start() - absence.since > maxOutage) {
                    continue;
                }
                int index = before.indexOf(own.getKey());
                Device device = index < 0 ? null : before.devices().get(index);
                if (device == null || device.share().parts() > room) {
                    continue;
                }
                CardLayout after =
                        absence.after != null && absence.until - absence.since <= maxOutage ? absence.after : null;
                int silent = 0;
                for (Device.Holder holder : after == null ? List.<Device.Holder>of() : after.stillHolding(device)) {
                    table.add(holder.estimatedOn(card, device), holder.labels(), span.start(), span.end());
                    room -= holder.share().parts();
                    silent += holder.share().parts();
                }
                // A new sibling instance means that the card was repartitioned. A free instance that never returns was
                // deleted.
                boolean isSameLayout = rest.layout().devices().stream()
                        .allMatch(it -> before.find(it).isPresent());
                if (isSameLayout
                        && (!device.holders().isEmpty()
                                || (after != null && after.find(device).isPresent()))) {
                    // An instance of unknown size may have any of the slices that are left.
                    int size = device.isUnsized() ? room : device.share().parts();
                    unobserved += size - silent;
                    silent = size;
                }
                gapParts += after == null || absence.until - absence.since > maxGap ? silent : 0;
            }
            // A card has all its partitions or none, so one that a history lacks is not known to be free.
            if (maxGap > 0
                    && MigProfiles.isPartition(rest.layout().devices().get(0).profile())) {
                unobserved = room;
                gapParts = rest.layout().rest().parts();
            }
            unobserved = Math.min(room, unobserved);
            addVacant(table, CardShare.vacant(card, CardShare.State.UNOBSERVED, Share.ofParts(unobserved)), span);
            addVacant(table, CardShare.vacant(card, CardShare.State.FREE, Share.ofParts(room - unobserved)), span);
            if (gapParts > 0) {
                collector.note(
                        Finding.Code.SCRAPE_GAP,
                        new CardTime(
                                card,
                                span,
                                Math.min(gapParts, rest.layout().rest().parts())),
                        Texts.duration(Duration.ofMillis(maxGap)),
                        "");
            }
        }
    }

    private static @Nullable Absence absenceAt(List<Absence> own, long time) {
        int low = 0;
        for (int high = own.size() - 1; low < high; ) {
            int middle = (low + high + 1) >>> 1;
            if (own.get(middle).since <= time) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return own.get(low).since <= time && time < own.get(low).until ? own.get(low) : null;
    }

    private static void addVacant(HoldingTable table, CardShare cardShare, Span span) {
        if (cardShare.parts() > 0) {
            table.add(cardShare, null, span.start(), span.end());
        }
    }
}
