package io.gpuaas.cost.rate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuaas.model.finding.Finding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Currency;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ImportTest {
    private static final Currency USD = Currency.getInstance("USD");
    private static final String OPENCOST_HEADER =
            "EndTimestamp,InstanceID,Region,AssetClass,InstanceIDField,InstanceType,MarketPriceHourly,Version\n";

    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    @Test
    void onlyTheConfigMapsGpuPriceIsForAMonth() throws IOException {
        Path file = file(
                "prices.json",
                "{\"provider\": \"custom\", \"CPU\": \"0.03\", \"GPU\": \"693.5\", \"spotGPU\": \"0.308\", \"currencyCode\": \"EUR\"}");
        Rate spot = Rate.ofAnyModel("EUR 0.308").withOption(PurchaseOption.SPOT);

        assertThat(OpenCostPrices.readJson(file, OpenCostPrices.Unit.MONTH, USD)
                        .rates()
                        .rates())
                .containsExactly(Rate.ofAnyModel("EUR 0.95"), spot);
        assertThat(OpenCostPrices.readJson(file, OpenCostPrices.Unit.HOUR, USD)
                        .rates()
                        .rates())
                .containsExactly(Rate.ofAnyModel("EUR 693.5"), spot);
    }

    @Test
    void saysWhatOpenCostWouldPassOverInSilence() throws IOException {
        String row = "2026-01-31 00:00:00 UTC,NVIDIA-L4,,gpu,nvidia.com/gpu.product,,%s,\n";
        OpenCostPrices prices = OpenCostPrices.readCsv(
                file("a.csv", OPENCOST_HEADER + row.formatted("0.5") + row.formatted("0.7")), USD);
        Path malformed = file("b.csv", OPENCOST_HEADER + row.formatted("soon"));

        assertThat(prices.rates().rates()).containsExactly(Rate.of("NVIDIA L4", "USD 0.7"));
        assertThat(prices.findings())
                .map(Finding::message)
                .anyMatch(it -> it.contains("two prices"))
                .anyMatch(it -> it.contains("no node row"));
        assertThatThrownBy(() -> OpenCostPrices.readCsv(malformed, USD)).hasMessageContaining("b.csv:2: ");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "model,perHour,currency,from,option\nL4,0.70,EUR,,\nL4,0.25,EUR,2026-10-15,spot\n",
                "GPU prices\n\nModel;Per hour;Currency;From;Option\r\nL4;0,70;eur;;\r\n;;;;\r\nL4;0,25;eur;15.10.2026;Spot\r\n"
            })
    void readsAPriceSheet(String text) throws IOException {
        assertThat(RateCard.read(file("prices.csv", text)).rates())
                .containsExactly(
                        Rate.of("L4", "EUR 0.7"),
                        Rate.of("L4", "EUR 0.25").withStart("2026-10-15").withOption(PurchaseOption.SPOT));
    }

    @Test
    void aPriceFollowsTheDecimalMarkOfItsColumn() throws IOException {
        Path proved = file("a.csv", "model;perHour;currency\nH100;1.125;JPY\nA30;2,125;JPY\nL4;200,5;JPY\n");
        Path unproved = file("b.csv", "model;perHour;currency\nH100;¥1.125;JPY\n");

        assertThat(RateCard.read(proved).rates())
                .map(it -> it.perHour().toString())
                .containsExactly("JPY 1125", "JPY 2.125", "JPY 200.5");
        Path mixed = file("c.csv", "model;perHour;currency\nH100;2.125;USD\nA100;1,40;USD\n");
        assertThatThrownBy(() -> RateCard.read(mixed)).hasMessageContaining("ambiguous");
        assertThatThrownBy(() -> RateCard.read(unproved)).hasMessageContaining("ambiguous");
    }

    @Test
    void aSheetHasOneCurrency() throws IOException {
        Path file = file("prices.csv", "model,perHour,currency\nL4,1,EUR\nA30,1,USD\n");

        assertThatThrownBy(() -> RateCard.read(file))
                .hasMessageContaining("USD")
                .hasMessageContaining("EUR");
    }
}
