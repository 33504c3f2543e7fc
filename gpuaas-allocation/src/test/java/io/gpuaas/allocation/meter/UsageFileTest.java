package io.gpuaas.allocation.meter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class UsageFileTest {
    private static final String CLEAN = """
            start,end,model,gpus,team
            2026-09-01T10:00:00Z,2026-09-01T14:00:00Z,NVIDIA H100,0.5,ads
            2026-09-14T22:30:00Z,2026-09-15T00:30:00Z,NVIDIA H100,8,search
            2026-09-14T22:30:00Z,2026-09-15T00:30:00Z,NVIDIA H100,8,search
            """;

    @TempDir
    Path folder;

    private Ledger read(String text) throws IOException {
        return Meter.standard()
                .read(UsageFile.read(Files.writeString(folder.resolve("usage.csv"), text)), Window.month("2026-09"));
    }

    private static String times(String pattern) {
        DateTimeFormatter format = DateTimeFormatter.ofPattern(pattern, Locale.US);
        return Pattern.compile("2026[^,]*")
                .matcher(CLEAN)
                .replaceAll(time -> '"' + format.format(OffsetDateTime.parse(time.group())) + '"');
    }

    static Stream<String> asPeopleSaveIt() {
        return Stream.of(
                CLEAN,
                CLEAN.replace(',', ';').replace("0.5", "0,5"),
                CLEAN.replace("0.5", "\"0,5\""),
                CLEAN.replace("0.5", "1/2"),
                CLEAN.replace(',', '\t'),
                CLEAN.replace(",", " , "),
                CLEAN.replace("start,end,model,gpus,team", "Start,END,Model,GPUs,Team"),
                "\ufeffsep=;\r\nGPU use; September\r\n\r\n"
                        + CLEAN.replace(',', ';').replace("\n", "\r\n;;;;\r\n"),
                CLEAN.replace("ads\n", "ads\n\n\ufeffstart,end,model,gpus,team\n")
                        .strip(),
                CLEAN.replace("\n", ",\n"),
                times("dd.MM.yyyy HH:mm"),
                times("dd/MM/yyyy HH:mm:ss"),
                times("M/d/yyyy h:mm a"),
                times("MMM d, yyyy, h:mm:ss a"),
                times("EEE, dd MMM yyyy HH:mm:ss 'GMT'"),
                times("yyyyMMdd'T'HHmmss'Z'"),
                times("yyyyMMddHHmm"),
                times("yyyy-MM-dd HH:mm:ss.'000400'+00"),
                CLEAN.replace("2026-09-01T10:00:00Z", "1788256800"));
    }

    @ParameterizedTest
    @MethodSource("asPeopleSaveIt")
    void givesTheCleanFilesHours(String text) throws IOException {
        Ledger ledger = read(text);

        assertThat(ledger.where("team", "ads")
                        .where("day", "2026-09-01")
                        .usage()
                        .allocated())
                .isEqualTo(GpuTime.ofHours(2));
        assertThat(ledger.where("team", "search")
                        .where("day", "2026-09-14")
                        .usage()
                        .allocated())
                .isEqualTo(GpuTime.ofHours(24));
        assertThat(ledger.where("model", "nvidia-h100").usage().allocated()).isEqualTo(GpuTime.ofHours(34));
        assertThat(ledger.usage().capacity()).isEmpty();
        assertThat(ledger.usage().allocation()).isEmpty();
        assertThat(ledger.findings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            01/09/2026;02/09/2026;H100;1;a     | usage.csv:3: start: '01/09/2026' is ambiguous
            9/14/26;9/15/26;H100;1;a           | year does not have four digits
            46266;46267;H100;1;a               | spreadsheet's day number
            2026-09-01;2026-09-02;H100;1,024;a | gpus: '1,024' is ambiguous; write 1024 if it is thousands, or 1.0240
            2026-09-01;2026-09-02;H100;1.024;a | gpus: '1.024' is ambiguous
            2026-09-01;2026-09-02;H100;-1;a    | gpus: it must be from 0
            2026-09-01;2026-09-02;H100;two;a   | 'two' is no number
            2026-09-01;;H100;1;a               | end: it is empty
            2026-09-02;2026-09-01;H100;1;a     | is before its start
            2026-09-01;2026-09-02;H100;1;a;b   | column 6, which the header does not name
            2026-09-01;2026-09-02;"H100;1;a    | usage.csv:3: this row cannot be read
            Total;;;12;                        | start: 'Total' is no date
            """)
    void refusesARowThatIsWrongOrCouldMeanTwoThings(String row, String cause) {
        assertThatThrownBy(() -> read("start;end;model;gpus;team\n\n" + row))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void refusesADecimalCommaThatShiftsTheCells() {
        assertThatThrownBy(() -> read("start,end,model,gpus,team\n2026-09-01,2026-09-02,H100,0,5,"))
                .hasMessageContaining("decimal comma");
    }

    @Test
    void noRowIsLostToAStrayQuoteOrAboveTheHeader() {
        String row = "2026-09-01,2026-09-02,H100,1,";

        assertThatThrownBy(() -> read(CLEAN + row + "\"\n" + row + "\"\n"))
                .hasMessageContaining("usage.csv:5: a quote in column 5");
        assertThatThrownBy(() -> read(row + "ads\n" + CLEAN))
                .hasMessageContaining("usage.csv:1: this looks like a row");
        assertThatThrownBy(() -> read(CLEAN + "2026-09-01,2026-09-02,H100,0,5")).hasMessageContaining("decimal comma");
    }

    @Test
    void namesTheColumnsThatAHeaderLacksOrRepeats() {
        assertThatThrownBy(() -> read(CLEAN.replace("gpus", "count"))).hasMessageContaining("no header names gpus.");
        assertThatThrownBy(() -> read(CLEAN.replace("team", "GPUS"))).hasMessageContaining("names 'gpus' twice");
    }

    @Test
    void otherNumbersInTheColumnSettleTheDecimalMark() throws IOException {
        String rows = "start;end;model;gpus\n2026-09-01;2026-09-01 1:00;H100;0,5\n2026-09-01;2026-09-01 1:00;H100;";

        assertThat(read(rows + "1.024").usage().allocated().hours()).isEqualTo("1024.5");
        assertThat(read(rows + "1,024").usage().allocated().hours()).isEqualTo("1.524");
    }

    @Test
    void saysSoIfNoRowIsInTheWindow() throws IOException {
        assertThat(read(CLEAN.replace("2026", "2025")).findings())
                .singleElement()
                .asString()
                .contains("NO_CARDS", "2025-09-01T10:00:00Z");
    }
}
