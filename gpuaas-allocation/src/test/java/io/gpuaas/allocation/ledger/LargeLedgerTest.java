package io.gpuaas.allocation.ledger;

import static io.gpuaas.allocation.meter.Scrapes.minutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.allocation.meter.Scrapes;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A ledger that is too large for the heap stays in its files, and must answer as one in memory does. */
class LargeLedgerTest {
    private static final int DAY = 1440;
    private static final Window WINDOW = minutes(7, 3 * DAY - 11);

    private final Scrapes east =
            new Scrapes().add("pod=a namespace=x", -10, DAY + 100).add("pod=b namespace=y", DAY + 400, 3 * DAY + 10);

    @TempDir
    Path folder;

    @BeforeEach
    void save() {
        LedgerFiles.write(east.meter(0, 3 * DAY).withCluster("east"), folder);
    }

    private Ledger inFiles() {
        return LedgerFiles.read(WINDOW, false, 0, folder);
    }

    private static List<Object> answers(Ledger ledger) {
        return List.of(
                ledger.usage(),
                ledger.findings(),
                ledger.dimensions(),
                ledger.by("pod", "day", "model"),
                ledger.during(minutes(DAY - 8, DAY + 409)).by("hour", "cluster"),
                ledger.where("pod", "b", "missing").by("card"),
                ledger.where("pod", "b", "missing").findings(),
                ledger.overTime(Duration.ofMinutes(100)),
                ledger.holdings().toList(),
                ledger.by("namespace"));
    }

    @Test
    void everyViewIsTheSame() {
        assertThat(inFiles().where("pod", "a").usage().allocated()).isEqualTo(Scrapes.gpuMinutes(DAY + 93));
        assertThat(answers(inFiles())).isEqualTo(answers(LedgerFiles.read(WINDOW, folder)));
    }

    @Test
    void anOwnershipMapAppliesToEachDay() throws IOException {
        OwnershipMap owners = OwnershipMap.read(Files.writeString(
                folder.resolve("owners.csv"), "namespace,team,from\nx,red,\ny,red,\ny,blue,2026-09-03T01:07Z\n"));
        Ledger owned = inFiles().withOwners(owners);
        Ledger expected = LedgerFiles.read(WINDOW, folder).withOwners(owners);

        assertThat(owned.by("team")).hasSize(2).isEqualTo(expected.by("team"));
        assertThat(answers(owned)).isEqualTo(answers(expected));
    }

    @Test
    void subtotalsAnswerAsScansDo() {
        Ledger summed =
                inFiles().withSubtotals(List.of(Scrapes.at(50), Scrapes.at(DAY + 409)), List.of(List.of("pod")));
        Ledger plain = LedgerFiles.read(WINDOW, folder);

        for (Window part : List.of(WINDOW, minutes(50, DAY + 409), minutes(7, DAY + 409), minutes(51, DAY))) {
            assertThat(summed.during(part).by("pod"))
                    .isEqualTo(plain.during(part).by("pod"));
            assertThat(summed.during(part).by("day"))
                    .isEqualTo(plain.during(part).by("day"));
        }
    }

    @Test
    void aFileThatChangesMeanwhileIsRefused() throws IOException {
        Ledger ledger = inFiles();
        Files.delete(folder.resolve("2026-09-02.east.ledger"));
        LedgerFiles.write(
                new Scrapes().add("pod=c", -10, 3 * DAY).meter(DAY, 2 * DAY).withCluster("east"), folder);

        assertThatThrownBy(ledger::usage)
                .isInstanceOf(SourceException.class)
                .hasMessageContaining("2026-09-02.east.ledger: it changed");
    }
}
