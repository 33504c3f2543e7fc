package io.gpuaas.cli;

import io.gpuaas.allocation.cause.Threshold;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.review.Check;
import io.gpuaas.cost.review.Review;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.time.Window;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** What a review reads: a ledger, its prices, and any signals, queues and history. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class ReviewFlags {
    static final String SYNOPSIS = " SOURCE (--month M | --from T --to T) --prices FILE [OPTIONS]";

    @Mixin
    WindowFlags window;

    @Option(names = "--prices", required = true, paramLabel = "FILE", description = Flags.PRICES)
    Path prices;

    @Option(
            names = "--signals",
            paramLabel = "URL",
            description = "A Prometheus that tells causes apart, beside a source that is none.")
    @Nullable
    String signals;

    @Option(
            names = "--threshold",
            paramLabel = "NAME=VALUE",
            description = "Changes a threshold, such as parkedMinutes=240. May be repeated.")
    List<String> thresholds = new ArrayList<>();

    @Option(
            names = "--attest",
            paramLabel = "CHECK=passed|failed:WHY",
            description = "Gives your word on a check of the scorecard that no data measures. May be repeated.")
    List<String> attested = new ArrayList<>();

    @Mixin
    HistoryFlags history;

    @Mixin
    LedgerFlags source;

    @Mixin
    ServingFlags serving;

    private @Nullable RateCard card;

    /** It is read once, as the file may be a pipe. */
    RateCard rates() {
        if (card == null) {
            card = RateCard.read(prices);
        }
        return card;
    }

    /** Reads the flags and files before the ledger, so that a fault in one does not wait for the metering. */
    Review read(CommandSpec command) {
        Window time = window.window();
        RateCard rates = rates();
        List<Consumer<Review.Builder>> settings = new ArrayList<>();
        thresholds.forEach(typed -> settings.add(threshold(typed)));
        attested.forEach(typed -> settings.add(attestation(typed)));
        settings.add(history.read(time.zone()));
        SourceFlags flags = source.source;
        if (signals != null && flags.prometheus.isGiven()) {
            throw new BadInputException("--prometheus gives the signals too, so leave --signals out.");
        }
        Optional.ofNullable(signals)
                .map(url -> flags.prometheus.at(url, flags.fleet.matchers()))
                .or(() -> Optional.of(flags.prometheus)
                        .filter(PrometheusFlags::isGiven)
                        .map(it -> it.source(flags.fleet.matchers())))
                .ifPresent(store -> settings.add(review -> review.signals(store)));
        Optional.ofNullable(flags.meter.maxGap).ifPresent(gap -> settings.add(review -> review.maxGap(gap)));
        Review.Builder review =
                Review.builder(source.read(time, serving, command), rates).dialects(flags.fleet.dialects.get());
        settings.forEach(setting -> setting.accept(review));
        return review.build();
    }

    private static Consumer<Review.Builder> threshold(String typed) {
        Map.Entry<String, String> pair = Flags.pair(typed, '=', "Write --threshold as parkedMinutes=240.");
        Threshold threshold = Flags.choice(Threshold.class, pair.getKey());
        String text = pair.getValue().strip();
        double value = threshold.most() == 1 && !text.matches("1([.,]0*)?") ? Flags.share(text) : Flags.number(text);
        return review -> review.threshold(threshold, value);
    }

    private static Consumer<Review.Builder> attestation(String typed) {
        String advice = "Write --attest as 'templatesReviewed=passed:main needs two approvals'.";
        Map.Entry<String, String> named = Flags.pair(typed, '=', advice);
        Map.Entry<String, String> word = Flags.pair(named.getValue(), ':', advice);
        Check check = Flags.choice(Check.class, named.getKey());
        if (!word.getKey().matches("(?i)passed|failed")) {
            throw new BadInputException(advice);
        }
        return review -> review.attest(check, word.getKey().equalsIgnoreCase("passed"), word.getValue());
    }
}
