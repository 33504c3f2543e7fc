package io.gpuaas.fuzz;

import io.gpuaas.adapter.kubernetes.KubeObjects;
import io.gpuaas.adapter.kubernetes.KueueObjects;
import io.gpuaas.adapter.kubernetes.KueueScenario;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.allocation.ledger.OwnershipMap;
import io.gpuaas.allocation.meter.AccessLog;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.allocation.meter.ResourceMap;
import io.gpuaas.allocation.meter.Sacct;
import io.gpuaas.allocation.meter.UsageFile;
import io.gpuaas.allocation.queue.WorkloadHistory;
import io.gpuaas.cost.books.ClosedStatement;
import io.gpuaas.cost.budget.Budget;
import io.gpuaas.cost.incident.IncidentReport;
import io.gpuaas.cost.owning.TotalCost;
import io.gpuaas.cost.pipeline.Pipeline;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.OpenCostPrices;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.rate.TokenPrices;
import io.gpuaas.cost.request.Catalog;
import io.gpuaas.cost.request.GpuRequest;
import io.gpuaas.cost.review.Advice;
import io.gpuaas.cost.review.Review;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.metrics.scrape.Scrape;
import io.gpuaas.metrics.series.LabelMatcher;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.metrics.wire.ChunkFrames;
import io.gpuaas.metrics.wire.QueryAnswer;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.quantity.Money;
import io.gpuaas.model.time.Window;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Currency;
import java.util.List;
import java.util.Optional;

/** Every parser, as a user reaches it. Each has a valid input as its seed, and reads mutations under the seed's file name. */
enum Parser {
    TIME("texts", "time.txt"),
    MONEY("texts", "money.txt"),
    DURATION("texts", "duration.txt"),
    MATCHER("texts", "matcher.txt"),
    RETENTION("texts", "retention.txt"),
    PROMETHEUS_CONFIG("texts", "prometheus.yaml"),
    SCRAPE("wire", "scrape.txt"),
    INSTANT_ANSWER("wire", "instant.json"),
    RANGE_ANSWER("wire", "range.json"),
    LABEL_VALUES("wire", "values.json"),
    FRAMES("wire", "frame.bin"),
    USAGE("sheets", "/examples/usage.csv"),
    USAGE_HISTORY("sheets", "/examples/queues/jobs.csv"),
    OWNERS("sheets", "/examples/owners.csv"),
    RESOURCES("sheets", "/examples/resources.csv"),
    PRICE_SHEET("sheets", "prices.csv"),
    OPENCOST_SHEET("sheets", "opencost.csv"),
    SACCT("sheets", "sacct.txt"),
    SACCT_HISTORY("sheets", "sacct.txt"),
    ACCESS_LOG("logs", "/examples/gateway.jsonl"),
    ACCESS_SHEET("logs", "gateway.csv"),
    INCIDENT_LOG("logs", "kernel.log"),
    OTLP("logs", "traces.json"),
    LEDGER_1("ledgers", "/gpuaas-allocation/src/test/resources/ledgers/format-1/2026-09-01.prod.ledger"),
    LEDGER_2("ledgers", "/gpuaas-cost/src/test/resources/ledgers/format-2/2026-09-01.ledger"),
    LEDGER_3("ledgers", "/gpuaas-cost/src/test/resources/ledgers/format-3/2026-09-01.ledger"),
    STATEMENT(
            "statements",
            "/gpuaas-cost/src/test/resources/statements/format-1/statement-2026-10-24_2026-10-26.correction-1.json"),
    ADVICE("statements", "/gpuaas-cost/src/test/resources/advice/format-1.json"),
    RATE_CARD("documents", "/examples/prices.yaml"),
    OPENCOST_PRICES("documents", "opencost.json"),
    POLICY("documents", "/examples/policy.yaml"),
    BUDGETS("documents", "/examples/budgets.yaml"),
    TCO("documents", "/examples/tco.yaml"),
    CATALOG("documents", "/examples/portal/catalog.yaml"),
    REQUEST("documents", "/examples/portal/endpoint.yaml"),
    PIPELINE("documents", "/examples/pipeline.yaml"),
    DIALECTS("documents", "/examples/dialects.yaml"),
    TOKEN_PRICES("documents", "/examples/token-prices.yaml"),
    CLUSTER_DUMP("kubernetes", "cluster.json"),
    KUEUE_DUMP("kubernetes", "kueue.yaml"),
    SCENARIO("kubernetes", "/examples/queues/scenario.yaml");

    private static final ZoneId ZONE = ZoneId.of("Europe/Berlin");
    private static final Window MONTH = Window.month("2026-09");
    private static final Currency USD = Currency.getInstance("USD");
    private static final SeriesSink NOWHERE = (labels, times, values, count) -> {};

    /** What some parsers need beside their input. It is made on first use. */
    private static final class Given {
        static final Ledger LEDGER = Meter.standard().read(UsageFile.read(USAGE.seed()), MONTH);
        static final RateCard RATES = RateCard.read(RATE_CARD.seed());
        static final Advice ADVICE = Review.of(LEDGER, RATES).advice();
        static final Pipeline STAGES = Pipeline.read(PIPELINE.seed());
    }

    /** Parsers that share a reader are fuzzed together. */
    final String target;

    private final String seed;

    Parser(String target, String seed) {
        this.target = target;
        this.seed = seed;
    }

    Path seed() {
        // Maven runs tests in the module's folder, and the fuzzer runs at the top.
        return Path.of(Files.exists(Path.of("examples")) ? "" : "../..")
                .resolve(seed.startsWith("/") ? seed.substring(1) : "examples/cli/src/test/resources/seeds/" + seed);
    }

    /** Returns the message if the file is refused as it should be. Any other failure is thrown. */
    Optional<String> refusalOf(Path file) throws Exception {
        try {
            Object unused = read(file);
            return Optional.empty();
        } catch (BadInputException | SourceException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        } catch (IOException e) {
            if (!List.of(FRAMES, RANGE_ANSWER, LABEL_VALUES, PROMETHEUS_CONFIG).contains(this)) {
                throw e;
            }
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    private Object read(Path file) throws Exception {
        return switch (this) {
            case TIME -> Window.parse(text(file), "2100-01-01", ZONE);
            case MONEY -> Money.parse(text(file));
            case DURATION ->
                hidden("io.gpuaas.cli.Flags", "duration", text(file).strip());
            case MATCHER -> LabelMatcher.parse(text(file));
            case RETENTION ->
                hidden(
                        "io.gpuaas.adapter.prometheus.Retention",
                        "parse",
                        text(file).strip());
            case PROMETHEUS_CONFIG -> hidden("io.gpuaas.adapter.prometheus.ServerConfig", "parse", text(file));
            case SCRAPE, INSTANT_ANSWER -> Scrape.read(file);
            case RANGE_ANSWER, LABEL_VALUES, FRAMES -> readAnswer(file);
            case USAGE -> Meter.standard().read(UsageFile.read(file), MONTH.withZone(ZONE));
            case USAGE_HISTORY -> WorkloadHistory.readUsage(file, ZONE, "queue");
            case OWNERS -> OwnershipMap.read(file);
            case RESOURCES -> ResourceMap.read(file);
            case PRICE_SHEET, RATE_CARD -> RateCard.read(file);
            case OPENCOST_SHEET -> OpenCostPrices.readCsv(file, USD);
            case SACCT ->
                Meter.builder()
                        .resources(ResourceMap.of("gres/shard", "1/32"))
                        .build()
                        .read(Sacct.read(file), MONTH.withZone(ZONE));
            case SACCT_HISTORY -> WorkloadHistory.readSacct(file, ZONE, "partition");
            case ACCESS_LOG, ACCESS_SHEET -> Meter.standard().read(AccessLog.of(file), MONTH);
            case INCIDENT_LOG -> IncidentReport.read(Given.LEDGER, Given.RATES, List.of(file));
            case OTLP -> Given.STAGES.judgeTraces(List.of(file));
            case LEDGER_1, LEDGER_2, LEDGER_3 ->
                LedgerFiles.readAvailable(Window.parse("2026-09-01", "2026-09-02"), file);
            case STATEMENT -> shown(ClosedStatement.read(file));
            case ADVICE -> Given.ADVICE.since(file).toTable();
            case OPENCOST_PRICES -> OpenCostPrices.readJson(file, OpenCostPrices.Unit.HOUR, USD);
            case DIALECTS -> Dialects.read(file);
            case POLICY -> CostPolicy.read(file);
            case BUDGETS -> Budget.read(file);
            case TCO -> TotalCost.read(file);
            case CATALOG -> Catalog.read(file);
            case REQUEST -> GpuRequest.read(file);
            case PIPELINE -> Pipeline.read(file);
            case TOKEN_PRICES -> TokenPrices.read(file);
            case CLUSTER_DUMP -> Meter.standard().read(KubeObjects.read(file), MONTH);
            case KUEUE_DUMP -> shown(KueueObjects.read(file));
            case SCENARIO -> KueueScenario.read(file);
        };
    }

    private Object readAnswer(Path file) throws IOException {
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
            if (this == LABEL_VALUES) {
                return QueryAnswer.labelValues(in);
            }
            if (this == RANGE_ANSWER) {
                QueryAnswer.rawSamples(in, MONTH, true, NOWHERE);
                return file;
            }
            ChunkFrames frames = new ChunkFrames(in, MONTH, NOWHERE);
            int query = 0;
            while (frames.next()) {
                query = frames.queryIndex();
                frames.decode();
            }
            return query;
        }
    }

    /** Some of a statement is parsed only when it is asked for. */
    private static Object shown(ClosedStatement closed) {
        return List.of(closed.toTable(), closed.toFocus(), closed.findings(), closed.rates(), closed.policy());
    }

    private static Object shown(KueueObjects objects) {
        return List.of(objects.state(), objects.history());
    }

    private static String text(Path file) throws IOException {
        return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    }

    /** Calls a parser that only a server or a flag reaches. */
    private static Object hidden(String type, String name, String text) throws Exception {
        Method parser = Class.forName(type).getDeclaredMethod(name, String.class);
        parser.setAccessible(true);
        try {
            return parser.invoke(null, text);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof Exception cause ? cause : e;
        }
    }
}
