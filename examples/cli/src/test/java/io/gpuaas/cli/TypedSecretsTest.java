package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each call is refused before any server is asked. */
class TypedSecretsTest {
    private static final String SECRET = "Zq9sEcReTxw7";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            BILL LOGIN                                             | Argument 6 belongs to no option
            BILL --promethus LOGIN                                 | Unknown option: '--promethus'
            BILL --promethus=LOGIN                                 | Unknown option: '--promethus'
            BILL SERVER --Format=SECRET                            | Unknown option: '--Format'
            BILL --usage runs/10:00/gpus@v2.csv                    | runs/10:00/gpus@v2.csv
            BILL SERVER --token SECRET                             | Unknown option: '--token'
            BILL SERVER --token=SECRET                             | Unknown option: '--token'
            BILL SERVER -ubob:SECRET                               | belongs to no option
            BILL SERVER --header Authorization: Bearer SECRET      | quote a value
            BILL SERVER --tenant --header=Key:SECRET               | but found '--header'
            BILL SERVER --basic-auth-file bob:SECRET               | --basic-auth-file: there is no such file
            BILL SERVER --token-file SECRET                        | --token-file: there is no such file
            BILL SERVER --format LOGIN                             | --format
            BILL SERVER --zone LOGIN                               | is no time zone
            BILL SERVER --match http://SECRET@host                 | is no label matcher
            BILL --ledger LOGIN                                    | not a URL
            BILL --ledger bob:SECRET@host                          | bob[hidden]host
            BILL --prometheus bob:SECRET@host                      | is no http or https URL
            BILL --prometheus http://127.0.0.1:23999/SECRET@host   | %2F
            meter --month 2026-09 SERVER --out LOGIN               | not a URL
            snapshot bob:SECRET@host:9400                          | there is no such file
            snapshot host:9400/metrics?key=SECRET                  | If it is a URL
            snapshot http://127.0.0.1:23999/SECRET@host            | %2F
            snapshot --header X-Api-Key: SECRET                    | in quotes
            snapshot --header Authorization:Bearer SECRET          | in quotes
            LOGIN                                                  | Unknown command
            bil LOGIN                                              | Unknown command: 'bil'
            """)
    void aWrongCallSaysWhatIsWrongAndShowsNoSecret(String call, String message) throws IOException {
        Path prices = Files.writeString(folder.resolve("prices.yaml"), "{currency: USD, default: 1}");

        Run run = Run.of(call.replace("SERVER", "--prometheus http://127.0.0.1:23999")
                .replace("LOGIN", "http://bob:SECRET@127.0.0.1:23999")
                .replace("SECRET", SECRET)
                .replace("BILL", "bill --month 2026-09 --prices " + prices));

        run.assertFailed(2, message);
        assertThat(run.err()).doesNotContain(SECRET.substring(0, 6), SECRET.substring(6));
    }

    @Test
    void aPasswordIsHiddenWhereAMessageCutsItShort() {
        Run run = Run.of("bill --max-gap http://bob:" + SECRET.repeat(40) + "@host");

        run.assertFailed(2, "is no duration");
        assertThat(run.err()).doesNotContain(SECRET);
    }
}
