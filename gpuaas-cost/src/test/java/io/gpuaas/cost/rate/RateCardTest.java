package io.gpuaas.cost.rate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpuaas.model.finding.BadInputException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RateCardTest {
    private static final String H100 = "NVIDIA H100 80GB HBM3";
    private static final RateCard EXPECTED = RateCard.of(
            Rate.ofAnyModel("USD 1"),
            Rate.of(H100, "USD 2.50"),
            Rate.of(H100, "USD 2.10").withStart("2026-10-14"),
            Rate.of(H100, "USD 0.45").withProfile("1g.10gb"));

    private static final String CLEAN = """
            currency: USD
            default: 1
            rates:
              - {model: NVIDIA H100 80GB HBM3, perHour: 2.50}
              - {model: NVIDIA H100 80GB HBM3, perHour: 2.10, from: 2026-10-14}
              - {model: NVIDIA H100 80GB HBM3, profile: 1g.10gb, perHour: 0.45}
            """;

    @TempDir
    Path folder;

    private RateCard read(String name, String text, Charset charset) throws IOException {
        return RateCard.read(Files.writeString(folder.resolve(name), text, charset));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void readsYamlAndJsonAsWindowsSavesThem(String charset) throws IOException {
        String json = """
                {"currency": "USD", "default": 1, "rates": [
                \t{"model": "NVIDIA H100 80GB HBM3", "perHour": 2.5},
                \t{"model": "NVIDIA H100 80GB HBM3", "perHour": "2.10", "from": "2026-10-14"},
                \t{"model": "NVIDIA H100 80GB HBM3", "profile": "1g.10gb", "perHour": 0.45, "from": null}]}""";

        assertThat(read("p.yaml", "\ufeff" + CLEAN.replace("\n", "\r\n"), Charset.forName(charset)))
                .isEqualTo(EXPECTED);
        assertThat(read("p.JSON", "\ufeff" + json, Charset.forName(charset))).isEqualTo(EXPECTED);
    }

    @Test
    void readsACardAsPeopleTypeIt() {
        assertThat(RateCard.parse("""
                # Prices for next year
                ---
                Currency: usd
                DEFAULT: $1

                Rates:
                  - Model: nvidia-h100-80gb-hbm3
                    perhour: 2,50
                  -
                  - model: NVIDIA H100 80GB HBM3
                    perHour: USD 2.10
                    from: 14 Oct 2026
                  - {model: NVIDIA H100 80GB HBM3, profile: MIG 1G.10GB, perHour: .45}
                  - {model: NVIDIA H100 80GB HBM3, perHour: 2.5}
                """)).isEqualTo(EXPECTED);
    }

    @Test
    void aPriceNeverPassesThroughADouble() throws IOException {
        RateCard card = read("p.json", "{\"currency\": \"USD\", \"default\": 0.10000000000000000001}", UTF_8);

        assertThat(card.rates().get(0).perHour()).hasToString("USD 0.10000000000000000001");
    }

    @Test
    void listsEveryFaultWithItsPlace() {
        Throwable thrown = catchThrowable(() -> RateCard.parse("""
                currency: dollars
                discount: 10
                rates:
                  - {model: A, perHour: -1.50}
                  - {model: B, per_hour: 2}
                  - {perHour: 2, from: 01/02/2026, profile: small}
                  - {model: C, perHour: 1}
                  - {model: c, perHour: 2}
                """));

        assertThat(thrown).isInstanceOf(BadInputException.class);
        assertThat(thrown.getMessage().lines())
                .containsExactly(
                        "rate card:1:1: currency: 'dollars' is no ISO 4217 currency code, such as USD",
                        "rate card:2:1: discount: unknown key; the keys here are currency, default, rates, pools",
                        "rate card:4:16: rates[0].perHour: -1.50 is negative; a price must be zero or more",
                        "rate card:5:5: rates[1].perHour: missing; write, say, perHour: 2.50",
                        "rate card:5:16: rates[1].per_hour: unknown key; did you mean perHour?",
                        "rate card:6:5: rates[2].model: missing; write, say, model: NVIDIA H100 80GB HBM3",
                        "rate card:6:18: rates[2].from: '01/02/2026' is ambiguous; write 2026-01-02 or 2026-02-01, whichever you mean",
                        "rate card:6:36: rates[2].profile: 'small' is no MIG profile; write it as 1g.10gb",
                        "rate card:8:5: rates[4]: a duplicate of rates[3] on line 7 with another price; remove one, or give the newer a later from date");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                                                  | it is empty
            currency: USD                                       | there are none
            {currency: USD, default: '1,500'}                   | ambiguous; write 1500 or 1.500
            {currency: USD, default: EUR 2}                     | not in the file's currency
            {currency: USD, default: .nan}                      | is no price
            {currency: USD, default: 1e999999999}               | is no price
            {currency: USD, default: 1, Default: 2}             | given twice
            {currency: USD, rates: [{model: A, perHour: 2,50}]} | a comma ends a value
            {currency: USD, rates: {model: A}}                  | must be a list
            {currency: &c USD, default: *c}                     | a YAML alias
            {currency: USD, default: 1}~---~{default: 2}        | a second document
            Price list~currency: USD                            | begin a title or a note above with #
            [[[[[[[[[[[[[[[[[[[[[[                              | nested deeper than the limit
            """)
    void namesTheCauseOfABadCard(String yaml, String cause) {
        assertThatThrownBy(() -> RateCard.parse(yaml.replace('~', '\n')))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void refusesAFileThatIsMissingHugeOrNotUnicode() {
        assertThatThrownBy(() -> RateCard.read(folder.resolve("none.yaml")))
                .hasMessageEndingWith("none.yaml: there is no such file");
        assertThatThrownBy(() -> read("p.yaml", "#".repeat(3 << 20), UTF_8))
                .hasMessageContaining("over the limit of 2 MiB");
        assertThatThrownBy(() -> read("p.yaml", "# é\n" + CLEAN, StandardCharsets.ISO_8859_1))
                .hasMessageContaining("save it as UTF-8");
    }

    @Test
    void aCardBuiltInJavaIsCheckedToo() {
        assertThatThrownBy(() -> RateCard.of(Rate.of("A", "USD 1"), Rate.of("a", "USD 2"), Rate.of("B", "EUR 1")))
                .hasMessageContainingAll("contradicts", "is not in USD");
    }
}
