package io.gpuaas.cost.books;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.store.FolderStore;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Internal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * The closed statements and their corrections, in a folder or another {@link Store}. It adds statements, and never changes
 * or removes one. It lists them in the file {@code .issued}, and every method refuses books that lack one of those.
 */
public final class StatementFolder {
    private final Store store;

    private StatementFolder(Store store) {
        this.store = store;
    }

    /** The folder is made when the first statement is closed. */
    public static StatementFolder at(Path folder) {
        return at(FolderStore.at(folder));
    }

    /** Keeps the books in any store. Several replicas may close the same period at once, and all get the one statement. */
    public static StatementFolder at(Store store) {
        return new StatementFolder(store);
    }

    /**
     * Returns the period's issued statement and then its corrections, or nothing if it is open.
     *
     * @throws BadInputException if one was changed, or is missing from their chain
     */
    public List<ClosedStatement> read(Window period) {
        return reading(books -> books.chain(period));
    }

    /** Returns the statement or correction with an {@linkplain ClosedStatement#id id}, if it was issued. */
    public Optional<ClosedStatement> find(String id) {
        return reading(books -> Optional.of(id).filter(books::has).map(books::statement));
    }

    /** The periods that are closed, in order. */
    public List<Window> periods() {
        return reading(OpenBooks::periods);
    }

    /**
     * Closes a period. If it is closed and the figures still hold, this writes nothing and returns the issued statement.
     *
     * @throws BadInputException if it was closed with other figures, overlaps a closed period, has another zone or
     *     currency, or is refused by {@link ClosedStatement#of(Chargeback, ClosedStatement)}
     * @throws SourceException if it could not be written, as on a full disk
     */
    public ClosedStatement close(Chargeback chargeback) {
        return close(chargeback, (chain, writer) -> chain.get(0));
    }

    /** Closes a period, and then gives its statements to more work in the same transaction. */
    @Internal
    public <T> T close(Chargeback chargeback, BiFunction<List<ClosedStatement>, Store.Writer, T> then) {
        if (store instanceof FolderStore folder && Files.notExists(folder.path())) {
            // Locking makes the folder, and a refusal should leave nothing behind.
            chargeback.checks.checkClose(chargeback, Optional.empty());
        }
        Window period = chargeback.ledger.window();
        return writing((books, writer) -> {
            List<ClosedStatement> chain = books.chain(period);
            if (chain.isEmpty()) {
                books.requireOpen(period, chargeback.sheet.currency());
                return then.apply(
                        List.of(books.add(ClosedStatement.close(chargeback, books.latestBefore(period)), writer)),
                        writer);
            }
            chain.get(chain.size() - 1).differenceTo(chargeback, "none").ifPresent(due -> {
                throw new BadInputException(chain.get(0).id() + " is closed, and these inputs give other figures."
                        + " Nothing was written. To issue this correction, give a reason (StatementFolder.correct):\n\n"
                        + due.explain());
            });
            return then.apply(chain, writer);
        });
    }

    /**
     * Issues the difference between the recomputed figures and all that was issued. It is empty if there is none.
     *
     * @throws BadInputException if the period is open, or has invoices, which would no longer agree with it
     */
    public Optional<ClosedStatement> correct(Chargeback recomputed, String reason) {
        return writing((books, writer) -> {
            Optional<ClosedStatement> correction = latest(books, recomputed).correct(recomputed, reason);
            if (correction.isPresent() && books.hasInvoices(recomputed.ledger.window())) {
                throw new BadInputException("Invoices were issued for " + recomputed.ledger.window()
                        + ". Nothing was written. Correct them with the statement (InvoiceBook.correct).");
            }
            return correction.map(it -> books.add(it, writer));
        });
    }

    /** Corrects a period, and then gives its latest statement to more work in the same transaction. */
    @Internal
    public <T> T correct(Chargeback recomputed, String reason, BiFunction<ClosedStatement, Store.Writer, T> then) {
        return writing((books, writer) -> {
            ClosedStatement latest = latest(books, recomputed);
            return then.apply(
                    latest.correct(recomputed, reason)
                            .map(it -> books.add(it, writer))
                            .orElse(latest),
                    writer);
        });
    }

    private ClosedStatement latest(OpenBooks books, Chargeback recomputed) {
        return books.chain(recomputed.ledger.window()).stream()
                .reduce((earlier, later) -> later)
                .orElseThrow(() -> new BadInputException(store + " has no statement for " + recomputed.ledger.window()
                        + ", so there is nothing to correct"));
    }

    private <T> T reading(Function<OpenBooks, T> work) {
        try (Store.Reader reader = store.reader(Store.Kind.BOOKS)) {
            return work.apply(new OpenBooks(store, reader));
        }
    }

    /** Afterwards this lists any file that an earlier release, or a run that was killed, left unlisted. */
    private <T> T writing(BiFunction<OpenBooks, Store.Writer, T> work) {
        try (Store.Writer writer = store.writer(Store.Kind.BOOKS)) {
            OpenBooks books = new OpenBooks(store, writer);
            T result = work.apply(books, writer);
            books.listAndCommit(writer);
            return result;
        }
    }

    @Override
    public String toString() {
        return "StatementFolder " + store;
    }
}
