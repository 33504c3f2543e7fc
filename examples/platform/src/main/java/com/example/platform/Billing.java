package com.example.platform;

import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.PayerStatement;
import io.gpuaas.cost.books.StatementFolder;
import io.gpuaas.cost.micrometer.GpuMetrics;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.metrics.series.SampleSource;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.time.Window;
import java.time.Clock;
import java.time.Instant;
import java.time.YearMonth;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Service;

/** Keeps the books. Any number of replicas may run it at once. */
@Service
class Billing {
    private static final Logger LOG = LoggerFactory.getLogger(Billing.class);
    private static final CostPolicy POLICY = CostPolicy.standard();

    /** The figures of the month that is still open. */
    private record Open(YearMonth month, Chargeback figures) {}

    private final SampleSource samples;
    private final Store store;
    private final StatementFolder books;
    private final RateCard rates;
    private final GpuMetrics gauges;
    private final Clock clock;
    private final YearMonth since;
    private volatile Optional<Open> open = Optional.empty();

    Billing(
            SampleSource samples,
            Store store,
            RateCard rates,
            GpuMetrics gauges,
            Clock clock,
            BillingSettings settings) {
        this.samples = samples;
        this.store = store;
        this.books = StatementFolder.at(store);
        this.rates = rates;
        this.gauges = gauges;
        this.clock = clock;
        this.since = YearMonth.parse(settings.since());
    }

    /** Meters the days that are over, and closes the months that are. A month that fails is tried again next time. */
    @Scheduled(fixedDelayString = "${billing.every}")
    void update() {
        Instant today = clock.instant().truncatedTo(ChronoUnit.DAYS);
        for (YearMonth month = since; windowOf(month).start().isBefore(today); month = month.plusMonths(1)) {
            try {
                update(month, today);
            } catch (SourceException | BadInputException e) {
                LOG.error("The books of {} are behind: {}", month, e.getMessage());
            }
        }
    }

    private void update(YearMonth month, Instant today) {
        Window whole = windowOf(month);
        Window soFar = whole.end().isAfter(today) ? Window.of(whole.start(), today) : whole;
        boolean isClosed = !books.read(whole).isEmpty();
        if (!isClosed) {
            LedgerFiles.topUp(
                    soFar, store, samples.toString(), days -> Meter.standard().read(samples, days));
        }
        boolean isLatest = !whole.end().isBefore(today);
        if (isLatest || !isClosed) {
            Chargeback figures =
                    Chargeback.of(LedgerFiles.read(soFar, store), rates, POLICY).withClock(clock);
            if (isLatest) {
                open = Optional.of(new Open(month, figures));
                gauges.publish(figures.statement());
            }
            if (!isClosed && soFar.equals(whole)) {
                LOG.info("Closed {}", books.close(figures));
            }
        }
    }

    /** The closed figures with their corrections, or else those so far. */
    Optional<PayerStatement> statement(String tenant, YearMonth month) {
        return books.read(windowOf(month)).stream()
                .reduce((earlier, later) -> later)
                .map(closed -> closed.forPayer(tenant))
                .or(() -> open.filter(it -> it.month.equals(month)).map(it -> it.figures.forPayer(tenant)));
    }

    private static Window windowOf(YearMonth month) {
        return Window.month(month.toString());
    }
}
