package io.gpuaas.benchmarks;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.LedgerFiles;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.RowCopier;
import io.gpuaas.allocation.ledger.table.RowMerger;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.Cluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Times whole processes on the saved month of 512 GPUs, with its pods dealt out to 1,000 payers: their invoices under rules and
 * commitments, against their plain bill.
 *
 * <p>The argument is the folder of {@link FleetBenchmark}.
 */
public final class InvoiceBenchmark {
    private static final int ROUNDS = Integer.getInteger("rounds", 5);
    private static final int PAYERS = 1000;
    private static final String HEAP = "-Xmx512m";

    private InvoiceBenchmark() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length != 1) {
            System.err.println("Usage, from the project's top folder: InvoiceBenchmark DATA_FOLDER");
            System.exit(2);
        }
        try (StoredMonth month = new StoredMonth(Path.of(args[0]), 64)) {
            Window window = Window.of(Cluster.START, month.cluster.end());
            Path ledgers = month.folder.resolve("ledgers-of-payers");
            if (!Files.exists(ledgers)) {
                month.run(
                        HEAP,
                        "meter",
                        "--prometheus=" + month.server.url(),
                        "--out=" + month.folder.resolve("ledgers"));
                LedgerFiles.write(dealtOut(LedgerFiles.read(window, month.folder.resolve("ledgers"))), ledgers);
            }
            String source = "--ledger=" + ledgers;
            String prices = "--prices=" + month.folder.resolve("prices.yaml");
            String contracts = "--contracts="
                    + Files.writeString(
                            month.folder.resolve("contracts.yaml"), contracts(LedgerFiles.read(window, ledgers)));
            Timings timings = new Timings();
            for (int round = 0; round < ROUNDS; round++) {
                timings.add("bill", month.run(HEAP, "bill", source, prices, "--format=json"));
                double billed = sum(month, "lines", "gpuHours");
                timings.add("invoice", month.run(HEAP, "invoice", source, prices, contracts, "--format=json"));
                if (Math.abs(sum(month, "invoices", "gpuHours") - billed) > 0.001) {
                    throw new IllegalStateException("The invoices lack some of the bill's " + billed + " GPU-hours");
                }
            }
            timings.report("bill", "invoice");
        }
    }

    private static double sum(StoredMonth month, String list, String field) throws IOException {
        return Json.each(new ObjectMapper()
                        .readTree(month.folder.resolve("output.json").toFile())
                        .get(list))
                .flatMap(it -> it.has("lines") ? Json.each(it.get("lines")) : Stream.of(it))
                .mapToDouble(it -> it.path(field).asDouble())
                .sum();
    }

    private static Ledger dealtOut(Ledger ledger) {
        HoldingTable table = ledger.data().table();
        HoldingTable dealt = new HoldingTable();
        RowCopier copier = new RowCopier(table, dealt);
        RowMerger rows = new RowMerger(dealt);
        for (int row = 0; row < table.rows(); row++) {
            Labels owner = table.labels(row);
            if (owner == null) {
                copier.copy(row);
            } else {
                rows.add(
                        table.cardShareOf(row),
                        owner.with(
                                "team",
                                "payer-" + Math.floorMod(owner.getOrEmpty("pod").hashCode(), PAYERS)),
                        table.span(row),
                        table,
                        row);
                rows.finish();
            }
        }
        return Ledger.of(ledger.data().with(dealt));
    }

    private static String contracts(Ledger ledger) {
        List<String> models = ledger.by("model").keySet().stream()
                .map(it -> it.get("model").orElseThrow())
                .toList();
        return """
            terms:
              rules:
                - {name: Preemptible, where: {priority_class: low}, factor: 0.4}
                - {name: Nights, hours: "22:00-06:00", factor: 0.7}
                - {name: Weekends, days: [sat, sun], factor: 0.8}
            contracts:
            """
                + IntStream.range(0, PAYERS)
                        .mapToObj(i ->
                                "  - {payer: payer-" + i + ", commitments: [{model: " + models.get(i % models.size())
                                        + ", gpus: " + (i % 2 == 0 ? "0.5" : "1") + ", perHour: 1.10}]}\n")
                        .collect(Collectors.joining());
    }
}
