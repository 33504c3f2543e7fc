package io.gpuaas.cost.token;

import static io.gpuaas.cost.token.Serving.codes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.allocation.meter.AccessLog;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.allocation.meter.UsageFile;
import io.gpuaas.metrics.dialect.UsageFormat;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Tokens;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccessLogTest {
    private static final String RECORD =
            "{\"start_time\":\"2026-09-01T00:30:00.123Z\",\"x-request-id\":%s,\"gen_ai.request.model\":\"m\",\"gen_ai.response.model\":null,"
                    + "\"tenant\":\"ads\",\"gen_ai.usage.input_tokens\":10,\"gen_ai.usage.output_tokens\":%s,\"other\":[1,{\"a\":2}]}\n";

    @TempDir
    Path folder;

    private Path write(String name, String text) throws IOException {
        try (OutputStream file = Files.newOutputStream(folder.resolve(name));
                OutputStream out = name.endsWith(".gz") ? new GZIPOutputStream(file) : file) {
            out.write(text.getBytes(UTF_8));
        }
        return folder.resolve(name);
    }

    private static TokenStatement bill(AccessLog log) {
        Serving serving = new Serving().holds("a served_model=m", 1);
        return TokenStatement.of(serving.ledger().merge(Meter.standard().read(log, Serving.HOUR)), Serving.RATES);
    }

    @Test
    void aRepeatedIdCountsOnceAlsoAcrossFilesAndBlankIdsAreSeparateRequests() throws IOException {
        String blanks = Stream.of("\"\"", "\"\"", "null", "\" \"", "\"-\"")
                .map(id -> RECORD.formatted(id, 1))
                .collect(Collectors.joining());

        TokenStatement bill = bill(AccessLog.of(
                write("a.log", RECORD.formatted("\"x\"", 100) + blanks),
                write("b.log.gz", RECORD.formatted("\"x\"", 100))));

        assertThat(bill.tenant("ads", "m").tokens()).isEqualTo(Tokens.of(60, 105));
        assertThat(codes(bill)).containsExactly(Finding.Code.REPEATED_REQUESTS);
    }

    @Test
    void manyIdsAcrossManyBlocksAreEachKnownAgain() throws IOException {
        String once = IntStream.range(0, 40_000)
                .mapToObj(id -> RECORD.formatted(id, 1))
                .collect(Collectors.joining());

        TokenStatement bill = bill(AccessLog.of(write(
                "big.log", once.replaceFirst("other", "o\":\"" + "x".repeat(300_000) + "\",\"p") + once + "{\"cut")));

        assertThat(bill.model("m").tokens().output()).isEqualTo(40_000);
        assertThat(bill.findings().toString()).contains("40,000 records had the id", "big.log:80001.");
    }

    private static String at(String time, String rest) {
        return "{\"time\":\"2026-09-" + time + ":00Z\"," + rest.replace('\'', '"') + "}\n";
    }

    @Test
    void aBadLatencyOrAnotherTenantsIdTakesNoRequestOffTheBill() throws IOException {
        String log = Stream.of("'a','ttft':-1", "'b','duration':'1.2s','status':{'ok':true}", "'c','ttft':false")
                .map(rest ->
                        at("01T00:30", "'model':'m','request_id':1,'usage':{'completion_tokens':5},'tenant':" + rest))
                .collect(Collectors.joining());

        TokenStatement bill = bill(AccessLog.of(write("a.log", log)));

        assertThat(bill.tenants()).map(line -> line.tokens().output()).containsExactly(5L, 5L, 5L);
        assertThat(bill.findings()).isEmpty();
    }

    @Test
    void everyFieldThatACallerCanNameIsAFieldOfTheFormats() {
        assertThat(UsageFormat.Field.values())
                .extracting(Enum::name)
                .containsAll(Stream.of(AccessLog.Field.values()).map(Enum::name).toList());
    }

    @Test
    void aRecordWithNoOutputOrNoModelIsLocatedAndAMistypedFieldRefused() throws IOException {
        AccessLog log = AccessLog.of(write(
                "a.log",
                at("01T00:30", "'model':'m','tenant':'a','output_tokens':1")
                        + at("01T00:30", "'model':'m','tenant':'b','made':7")
                        + at("01T00:30", "'model':'m','tenant':'b','status':503")
                        + at("01T00:30", "'path':'/health'")
                        + at("01T00:30", "'tenant':'b','output_tokens':7")));

        assertThat(bill(log).findings())
                .filteredOn(it -> it.code() == Finding.Code.INCOMPLETE_RECORDS)
                .satisfiesExactly(
                        it -> assertThat(it.message())
                                .startsWith("1 record had no count")
                                .endsWith("a.log:2."),
                        it -> assertThat(it.message())
                                .startsWith("1 record had tokens and no model")
                                .endsWith("a.log:5."),
                        it -> assertThat(it.message()).endsWith("all its cost is unattributed."));
        assertThatThrownBy(() -> bill(log.withField(AccessLog.Field.TENANT, "nope")))
                .hasMessageContaining("the field nope");
    }

    @Test
    void logsThatGrowOrComeLateTopUpAFolderAndAnotherGatewaysIsRefused() throws IOException {
        Function<String, String> request = time -> at(time, "'model':'m','tenant':'a','output_tokens':1");
        Path first = write("1.log", request.apply("01T08:00") + request.apply("01T23:59"));
        Path second = write("2.log", request.apply("01T23:58").repeat(2) + request.apply("02T09:00"));
        Window month = Window.month("2026-09");
        Path saved = folder.resolve("saved");
        Consumer<AccessLog> save = log -> LedgerFiles.write(Meter.standard().read(log, month), saved);
        LedgerFiles.write(
                Meter.standard()
                        .read(
                                UsageFile.parse("start,end,model,gpus,served_model\n2026-09-01,2026-09-05,H100,1,m"),
                                month),
                saved);

        save.accept(AccessLog.of(first));
        assertThatThrownBy(() -> save.accept(AccessLog.of(second)))
                .hasMessageContaining("all logs of one time in one run");
        save.accept(AccessLog.of(first, second));
        save.accept(AccessLog.of(first));
        save.accept(AccessLog.of(write("3.log", request.apply("03T09:00"))));

        TokenStatement bill = TokenStatement.of(LedgerFiles.read(month, saved), Serving.RATES);
        assertThat(bill.model("m").tokens().output()).isEqualTo(6);
        assertThat(bill.findings())
                .singleElement()
                .asString()
                .contains("UNCOUNTED_TIME", "2026-09-04T00:00:00Z to 2026-09-05");
    }

    @Test
    void aLogStandsInOnlyForItsOwnTimeAndCluster() throws IOException {
        Ledger picked = new Serving()
                .holds("a", 1)
                .counts(Serving.OUTPUT, "pod=a", 6000)
                .counts(Serving.PICKED, "pod=epp fairness_id=t", 6000)
                .ledger();
        Ledger logged = Meter.standard()
                .read(
                        AccessLog.of(write("a.log", at("01T00:59", "'model':'m','tenant':'t','output_tokens':100"))),
                        Serving.HOUR);

        TokenStatement bill = TokenStatement.of(picked.merge(logged), Serving.RATES);
        TokenStatement apart =
                TokenStatement.of(picked.withCluster("east").merge(logged.withCluster("west")), Serving.RATES);

        assertThat(bill.tenant("t", "m").tokens().output()).isEqualTo(4600);
        assertThat(bill.findings().toString()).contains("1,400 more output tokens");
        assertThat(apart.tenant("t", "m").tokens().output()).isEqualTo(6100);
    }

    @Test
    void fieldsMayHaveOtherNamesAndBeNested() throws IOException {
        Path file = write(
                "a.log",
                "{\"at\":1788222600,\"model\":\"m\",\"auth\":{\"Consumer\":\"ads\"},\"usage\":{\"out\":\"7\"}}");

        AccessLog log = AccessLog.of(file)
                .withField(AccessLog.Field.TENANT, "auth.consumer")
                .withField(AccessLog.Field.OUTPUT, "usage.out");

        assertThat(bill(log.withField(AccessLog.Field.TIME, "at"))
                        .tenant("ads", "m")
                        .tokens()
                        .output())
                .isEqualTo(7);
        assertThatThrownBy(() -> bill(log)).hasMessageContainingAll("none of its records", "a.log:1 (it has no time)");
    }

    @Test
    void csvIsReadAsPeopleSaveIt() throws IOException {
        Path file = write(
                "a.CSV.gz",
                "Requests\r\n\r\nTime;Request ID;Model;Tenant;Output tokens\r\n01.09.2026 00:10;a;m;ads;5\r\n01.09.2026 00:10;a;m;ads;5\r\n01.09.2026 00:11;;m;ads;2\r\n01.09.2026 01:00;b;m;ads;9");

        TokenStatement bill = bill(AccessLog.of(file));

        assertThat(bill.model("m").tokens().output()).isEqualTo(7);
        assertThat(bill.findings().toString()).contains("a.CSV.gz:5.");
    }

    @Test
    void aCutArchiveIsAnErrorAndALogOfAnotherTimeAFinding() throws IOException {
        Path file = write("a.log.gz", RECORD.formatted(1, 1).replace("2026", "2025"));
        assertThat(bill(AccessLog.of(file)).findings().toString()).contains("NO_TOKENS", "2025-09-01");

        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 100));

        assertThatThrownBy(() -> bill(AccessLog.of(file)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("a.log.gz");
    }

    @Test
    void logsStandInForThePickerAndConflictingOnesAreRefused() throws IOException {
        Serving serving = new Serving()
                .holds("a", 1)
                .counts(Serving.OUTPUT, "pod=a", 100)
                .add(Serving.PICKED, "pod=epp fairness_id=other", 31, 70, minute -> 100);
        Ledger ledger = serving.ledger()
                .merge(Meter.standard().read(AccessLog.of(write("a.log", RECORD.formatted(1, 100))), Serving.HOUR));
        Ledger other = Meter.standard().read(AccessLog.of(write("b.log", RECORD.formatted(1, 99))), Serving.HOUR);

        assertThat(TokenStatement.of(ledger, Serving.RATES).tenants())
                .map(TenantLine::tenant)
                .containsExactly(Optional.of("ads"));
        assertThat(ledger.usage().capacity()).contains(GpuTime.ofHours(1));
        assertThatThrownBy(() -> ledger.merge(other)).hasMessageContaining("the tokens of ads on m");
    }
}
