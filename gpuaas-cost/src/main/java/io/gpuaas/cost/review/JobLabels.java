package io.gpuaas.cost.review;

import io.gpuaas.allocation.diagnosis.Job;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.store.Books;
import io.gpuaas.allocation.store.Contents;
import io.gpuaas.allocation.store.Ledgers;
import io.gpuaas.allocation.store.Stretch;
import io.gpuaas.model.label.Labels;
import java.util.List;

/** Gives a ledger's holders the job that their causes have, so that a bill can be cut as an explanation can. */
final class JobLabels {
    static final String JOB = "job";

    private JobLabels() {}

    /** The jobs must have been found in these contents. A holder keeps a job label of its own. */
    static Ledger addTo(Contents contents, List<Job> jobs) {
        Books books = contents.books();
        String[] names = new String[books.rows()];
        jobs.forEach(job -> job.stays()
                .flatMap(stay -> stay.rows().stream())
                .forEach(row -> names[row] = job.name().name()));
        Books named = new Books();
        for (int row = 0; row < books.rows(); row++) {
            Labels owner = books.labels(row);
            Stretch stretch = new Stretch(books.start(row));
            books.extend(stretch, row, books.end(row));
            named.add(
                    books.seatOf(row),
                    owner != null && names[row] != null && owner.get(JOB) == null ? owner.with(JOB, names[row]) : owner,
                    stretch);
        }
        return Ledgers.of(contents.with(named));
    }
}
