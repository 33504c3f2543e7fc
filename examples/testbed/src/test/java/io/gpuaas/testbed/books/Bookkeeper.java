package io.gpuaas.testbed.books;

import io.gpuaas.adapter.jdbc.JdbcStore;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.cost.books.Chargeback;
import io.gpuaas.cost.books.ClosedStatement;
import io.gpuaas.cost.books.StatementFolder;
import io.gpuaas.cost.fixture.Fixture;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.store.FolderStore;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;

/** A process that meters and closes one period after another, and prints each step once it has returned. */
public final class Bookkeeper {
    static final int TEAMS = 40;

    private Bookkeeper() {}

    static Store storeAt(String place) {
        return place.startsWith("jdbc:") ? JdbcStore.at(place) : FolderStore.at(Path.of(place));
    }

    static Window period(int number) {
        Instant start = Instant.parse("2020-01-01T00:00:00Z").plus(Duration.ofDays(3L * number));
        return Window.of(start, start.plus(Duration.ofDays(3)));
    }

    static Ledger ledgerOf(Window window) {
        Fixture fleet = Fixture.withCards(TEAMS, "H100").during(window);
        for (int team = 0; team < TEAMS; team++) {
            fleet = fleet.team("team-" + team).atActivity(0.5);
        }
        return fleet.ledger();
    }

    static void meter(Store store, int number) {
        LedgerFiles.topUp(period(number), store, "source", Bookkeeper::ledgerOf);
    }

    static ClosedStatement close(Store store, int number) {
        return StatementFolder.at(store)
                .close(Chargeback.of(ledgerOf(period(number)), RateCard.flat("USD 1"), CostPolicy.standard()));
    }

    public static void main(String[] args) {
        Store store = storeAt(args[0]);
        for (int number = 0; number < 200; number++) {
            meter(store, number);
            System.out.println("metered");
            close(store, number);
            System.out.println("closed");
        }
    }
}
