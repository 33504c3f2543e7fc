package io.gpuaas.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Real processes that run out of room, or are killed, while they write. A limit on the size of files stands in for a
 * full disk. A named pipe in a draft's place holds a process in the middle of its write.
 */
@Timeout(value = 3, unit = TimeUnit.MINUTES)
class BrokenWritesTest {
    @TempDir
    Path folder;

    private Path books;
    private String usage;
    private String prices;

    @BeforeEach
    void writeInputs() throws IOException {
        books = folder.resolve("books");
        // The third day's file is the only one over a kibibyte.
        String many = IntStream.range(0, 400)
                .mapToObj(pod -> "2025-09-03,2025-09-04,H100,1,t" + pod * 7919L * pod + "\n")
                .collect(Collectors.joining());
        usage = " --usage "
                + Files.writeString(
                        folder.resolve("usage.csv"),
                        "start,end,model,gpus,team\n2025-08-01,2025-10-01,H100,1,a\n" + many);
        prices = " --prices " + Files.writeString(folder.resolve("prices.yaml"), "{currency: USD, default: 1}");
    }

    private Process start(String limit, String words) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                "sh",
                "-c",
                "ulimit -f " + limit + "; exec \"$@\"",
                "sh",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(List.of(words.split(" ", -1)));
        return new ProcessBuilder(command).redirectErrorStream(true).start();
    }

    private void assertRunsOutOfRoom(String words) throws IOException, InterruptedException {
        Map<Path, String> before = files();
        Process process = start("2", words);

        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
                .contains("could not be written")
                .doesNotContain("\tat ");
        assertThat(process.waitFor()).isEqualTo(1);
        assertThat(files()).isEqualTo(before);
    }

    private Path pipe(String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("mkfifo", books.resolve(name).toString())
                        .start()
                        .waitFor())
                .isZero();
        return books.resolve(name);
    }

    /** Leaves what a kill would of a draft. */
    private static void kill(Process process, Path pipe) throws IOException, InterruptedException {
        process.destroyForcibly().waitFor();
        Files.delete(pipe);
        Files.writeString(pipe, "half a fi");
    }

    private Map<Path, String> files() throws IOException {
        Map<Path, String> files = new TreeMap<>();
        try (Stream<Path> all = Files.list(books)) {
            for (Path file : all.toList()) {
                files.put(file, HexFormat.of().formatHex(Files.readAllBytes(file)));
            }
        }
        return files;
    }

    private BigDecimal billed(String to) throws IOException {
        return Run.of("bill --format json --from 2025-09-01 --to " + to + " --ledger " + books + prices)
                .json()
                .at("/totals/billedCost")
                .decimalValue();
    }

    @Test
    void ledgersStayWholeAndTheNextRunFinishes() throws Exception {
        String meter = "meter --out " + books + usage + " --from 2025-09-01 --to ";
        Run.of(meter + "2025-09-02T12:00");
        Map<Path, String> before = files();

        assertRunsOutOfRoom(meter + "2025-09-04");
        Path pipe = pipe(".2025-09-03.ledger.draft");
        Process process = start("unlimited", meter + "2025-09-04");
        while (process.isAlive() && !Files.exists(books.resolve(".2025-09-02.ledger.draft"))) {
            Thread.sleep(10);
        }
        assertThat(process.isAlive()).isTrue();
        kill(process, pipe);

        assertThat(files()).containsAllEntriesOf(before);
        assertThat(billed("2025-09-02T12:00")).isEqualByComparingTo("36");
        assertThat(Run.of(meter + "2025-09-04").exitCode()).isZero();
        assertThat(billed("2025-09-04")).isEqualByComparingTo(BigDecimal.valueOf(72 + 400 * 24));
        assertThat(files().keySet()).noneMatch(file -> file.toString().endsWith(".draft"));
    }

    @Test
    void soDoesAReport() throws Exception {
        Path page = Files.writeString(Files.createDirectories(books).resolve("page.html"), "earlier");

        assertRunsOutOfRoom("report --month 2025-08 --out " + page + usage + prices);
    }

    @Test
    void aFileInAFoldersPlaceIsBadInput() throws IOException {
        Path below = Files.writeString(books, "").resolve("below");

        Run.of("report --month 2025-08 --out " + below + usage + prices).assertFailed(2, "is no folder");
        Run.of("close --month 2025-08 --books " + below + usage + prices).assertFailed(2, "is no folder");
    }

    @Test
    void soDoClosedStatements() throws Exception {
        String close = "close --format json --books " + books + usage + prices + " --month ";
        assertThat(Run.of(close + "2025-08").exitCode()).isZero();
        Map<Path, String> before = files();

        assertRunsOutOfRoom(close + "2025-09");
        Path pipe = pipe(".statement-2025-09.json.draft");
        Process process = start("unlimited", close + "2025-09");
        // The statement is more than a pipe holds, so the process is still writing it.
        try (InputStream draft = Files.newInputStream(pipe)) {
            assertThat(draft.read()).isEqualTo('{');
            kill(process, pipe);
        }

        assertThat(files()).containsAllEntriesOf(before).hasSize(before.size() + 1);
        assertThat(Run.of(close + "2025-09").json().at("/total").decimalValue())
                .isEqualByComparingTo(BigDecimal.valueOf(720 + 400 * 24));
    }
}
