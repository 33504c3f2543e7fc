package io.gpuaas.cost.token;

import static io.gpuaas.cost.token.Serving.OUTPUT;
import static io.gpuaas.cost.token.Serving.RATES;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Six days in which no card is scraped for 30 hours, across the end of a step. An engine makes a token a minute. */
class SilentSourceTest {
    private static final int DAY = 1440;
    private static final int END = 6 * DAY;
    private static final int LAST_BEFORE = 2 * DAY + 600;
    private static final int FIRST_AFTER = LAST_BEFORE + 1800;
    private static final Window WINDOW = Serving.minutes(0, END);
    private static final Meter METER = Meter.builder().allowPartial(true).build();
    private static final String CARD = "UUID=GPU-1 modelName=H100 pod=a";

    private final Serving serving = new Serving()
            .add("DCGM_FI_PROF_SM_ACTIVE", CARD, -10, LAST_BEFORE, minute -> 0.5)
            .add("DCGM_FI_PROF_SM_ACTIVE", CARD, FIRST_AFTER, END + 10, minute -> 0.5);

    @TempDir
    Path folder;

    private void assertTokensEveryWay(long expected) {
        Ledger direct = METER.read(serving.samples, WINDOW);
        LedgerFiles.write(direct, folder.resolve("whole"));
        LedgerFiles.topUp(WINDOW, folder.resolve("steps"), "store", days -> METER.read(serving.samples, days));

        assertThat(List.of(
                        direct,
                        LedgerFiles.readAvailable(WINDOW, folder.resolve("whole")),
                        LedgerFiles.readAvailable(WINDOW, folder.resolve("steps"))))
                .map(it -> TokenStatement.of(it, RATES).model("m").tokens().output())
                .containsOnly(expected);
    }

    @ParameterizedTest
    @ValueSource(doubles = {-0.25, 0, 0.25, 2.25})
    void whatWasMadeInTheSilenceIsLeftOutWhicheverTargetIsScrapedFirstAfterIt(double offset) {
        serving.add(OUTPUT, "pod=a", -10, LAST_BEFORE, minute -> 1000 + minute)
                .add(OUTPUT, "pod=a", FIRST_AFTER + offset, END + 10, minute -> 1000 + Math.rint(minute));

        assertTokensEveryWay(LAST_BEFORE + END - FIRST_AFTER - (offset > 0 ? (long) Math.ceil(offset) : 0));
    }

    @Test
    void soIsItIfTheEngineWasScrapedAllAlong() {
        serving.add(OUTPUT, "pod=a", -10, END + 10, minute -> 1000 + minute);

        // The card's last scrape holds for one more minute.
        assertTokensEveryWay(LAST_BEFORE + 1 + END - FIRST_AFTER);
    }

    @Test
    void andSoIsTheFirstValueOfAnEngineThatStartedInIt() {
        serving.add(OUTPUT, "pod=a", FIRST_AFTER + 0.25, END + 10, minute -> Math.rint(minute));

        assertTokensEveryWay(END - FIRST_AFTER - 1);
    }
}
