package io.gpuaas.cost.token;

import static io.gpuaas.cost.token.Serving.codes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.meter.AccessLog;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.quantity.Tokens;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

        TokenStatement bill = bill(AccessLog.of(write("big.log", once + once + "{cut")));

        assertThat(bill.model("m").tokens().output()).isEqualTo(40_000);
        assertThat(bill.findings().toString()).contains("40,000 records had the id", "big.log:80001 ");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"start_time\":\"2026-09-01T00:30:00Z\",\"tenant\":\"ad",
                "{\"start_time\":",
                "{\"tenant\":\"ads\"}",
                "[2026-09-01] starting main dispatch loop",
                "42",
                "{\"start_time\":\"2026-09-01T00:61:00Z\"}",
                "{\"start_time\":\"2026-09-01T00:30:00Z\",\"output_tokens\":-5}",
                "{\"start_time\":\"2026-09-01T00:30:00Z\",\"output_tokens\":1.5}",
                "{\"start_time\":\"2026-09-01T00:30:00Z\",\"output_tokens\":99999999999999999999999}",
                "{\"start_time\":\"2026-09-01T00:30:00Z\",\"cached_tokens\":5}"
            })
    void aMalformedRecordIsCountedAndLocatedAndCostsNoOther(String line) throws IOException {
        String text = "\ufeff" + RECORD.formatted(1, 1) + "\n" + line + "\n" + RECORD.formatted(2, 2) + line + "\n"
                + RECORD.formatted(3, 4);

        TokenStatement bill = bill(AccessLog.of(write("a.log", text.replace("\n", "\r\n"))));

        assertThat(bill.model("m").tokens().output()).isEqualTo(7);
        assertThat(bill.findings())
                .singleElement()
                .asString()
                .contains("MALFORMED_RECORDS", "2 records of 5", "a.log:3 ", "a.log:5 ");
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
                "Requests\r\n\r\nTime;Request ID;Model;Tenant;Output tokens\r\n01.09.2026 00:10;a;m;ads;5\r\n01.09.2026 00:10;a;m;ads;5\r\n01.09.2026 00:11;;m;ads;many\r\n01.09.2026 01:00;b;m;ads;9");

        TokenStatement bill = bill(AccessLog.of(file));

        assertThat(bill.model("m").tokens().output()).isEqualTo(5);
        assertThat(bill.findings().toString()).contains("a.CSV.gz:6 (output_tokens: 'many' is no plain number)");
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
                .counts(Serving.PICKED, "pod=epp fairness_id=other", 100);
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
