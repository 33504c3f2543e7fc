package io.gpuaas.adapter.kubernetes.recorder;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.allocation.meter.HoldingRecords;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.allocation.meter.lifecycle.Lifecycles;
import io.gpuaas.allocation.meter.lifecycle.NodeHistory;
import io.gpuaas.allocation.meter.lifecycle.SiteResources;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Meters what the watch and the exporters have seen since the last write, and appends it to the folder. */
public final class RecorderMeter {
    /** How long written data is kept: recent scrapes still place a pod on its card, and show an exporter's interval. */
    private static final long KEPT_MILLIS = Duration.ofMinutes(6).toMillis();

    private final Store store;
    private final String cluster;
    private final Meter meter;
    private final ClusterWatch watch;
    private final Exporters exporters;
    private volatile long writtenUntil;

    /** Resumes where the folder's ledgers end, so that the time since then is recorded as not seen. */
    public RecorderMeter(Store store, String cluster, Meter meter, ClusterWatch watch, Exporters exporters) {
        this.store = store;
        this.cluster = cluster;
        this.meter = meter;
        this.watch = watch;
        this.exporters = exporters;
        this.writtenUntil = LedgerFiles.savedUntil(store, cluster).orElse(watch.confirmedUntil());
    }

    public long writtenUntil() {
        return writtenUntil;
    }

    /** Writes the time that the watch has confirmed, up to {@code limit}. */
    public void write(long limit) {
        long end = Math.min(watch.confirmedUntil(), limit);
        if (end > writtenUntil) {
            // A gap of over a day is not estimated. It stays a hole in the ledger, which a bill reports.
            long start = end - writtenUntil > Span.DAY ? Math.max(writtenUntil, watch.watchedSince()) : writtenUntil;
            try {
                if (start < end) {
                    LedgerFiles.write(Ledger.of(meter(new Span(start, end))), store);
                }
            } catch (BadInputException e) {
                // Another source may have written this time meanwhile, or the gap before it under another name.
                writtenUntil = Math.max(
                        Math.max(writtenUntil, watch.watchedSince()),
                        LedgerFiles.savedUntil(store, cluster).orElse(writtenUntil));
                throw e;
            }
            writtenUntil = end;
            watch.forgetBefore(end - KEPT_MILLIS);
            exporters.forgetBefore(end - KEPT_MILLIS);
        }
    }

    private LedgerData meter(Span span) {
        List<NodeHistory> nodes = watch.nodes();
        HoldingRecords records = new HoldingRecords() {
            @Override
            protected Lifecycles lifecycles(Window window, SiteResources site) {
                List<NodeHistory> own =
                        nodes.stream().map(node -> node.withOnlyGpus(site)).toList();
                return new Lifecycles(
                        own, List.of(), List.of(span), Set.of(""), Map.of(), List.of(), Lifecycles.Kind.LIVE_OBJECTS);
            }
        };
        Ledger ledger = meter.read(exporters.samples(), records, span.toWindow());
        LedgerData all = (cluster.isEmpty() ? ledger : ledger.withCluster(cluster)).data();
        // Nothing here is provisional, since an exporter that was not scraped cannot be read later.
        return new LedgerData(
                all.table(),
                all.window(),
                all.periods().stream().map(it -> it.withTokens(false)).toList(),
                all.collector().without(Finding.Code.PROVISIONAL),
                all.notes());
    }
}
