package io.gpuaas.cost.review.explanation;

import io.gpuaas.allocation.cause.rules.Job;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.LedgerData;
import io.gpuaas.model.label.Labels;
import java.util.List;

/** Adds the diagnosed job names to a ledger's labels, so that a bill can be grouped by job as an explanation can. */
public final class JobLabels {
    public static final String JOB = "job";

    private JobLabels() {}

    /** The jobs must have been diagnosed from this data. An existing job label is kept. */
    public static Ledger addTo(LedgerData data, List<Job> jobs) {
        HoldingTable table = data.table();
        String[] names = new String[table.rows()];
        for (Job job : jobs) {
            String name = job.name().name();
            job.occupancies().forEach(occupancy -> occupancy.rows().forEach(row -> names[row] = name));
        }
        HoldingTable named = new HoldingTable();
        for (int row = 0; row < table.rows(); row++) {
            Labels owner = table.labels(row);
            ActivityCells cells = new ActivityCells(table.start(row));
            table.extend(cells, row, table.end(row));
            named.add(
                    table.cardShareOf(row),
                    owner != null && names[row] != null && owner.get(JOB) == null ? owner.with(JOB, names[row]) : owner,
                    cells);
        }
        return Ledger.of(data.with(named));
    }
}
