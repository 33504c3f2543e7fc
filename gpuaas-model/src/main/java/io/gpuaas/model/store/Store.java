package io.gpuaas.model.store;

import io.gpuaas.model.finding.SourceException;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Keeps ledgers and closed books, as named files of bytes. gpuaas has one for a {@linkplain FolderStore folder} and one
 * for PostgreSQL. The rules of merging and closing are not a store's job, so another store is a few methods. Check it with
 * {@code StoreContract}.
 *
 * <p>A store is thread-safe, and its {@code toString} names it in messages, with no credentials. When it fails, it throws
 * {@link SourceException}.
 */
public interface Store {
    /** What is kept. Each kind has its own files, and its own lock. */
    enum Kind {
        /** Saved days, and the records of what has been metered. */
        LEDGERS("(.*/)?((?i:[^./][^/]*\\.ledger)|meter_[^/]*\\.unfinished|\\.(empty|metered)-\\w+)"),
        /** Closed statements and invoices, and the lists of those that were issued. */
        BOOKS("(statement|invoices)-[^/]*\\.json|\\.(issued|invoiced)");

        @SuppressWarnings("ImmutableEnumChecker") // a pattern is immutable
        private final Pattern names;

        Kind(String names) {
            this.names = Pattern.compile(names);
        }

        /** Whether a file of this kind may have the name. A slash parts folders, and no name leads out of its store. */
        public boolean hasName(String name) {
            return names.matcher(name).matches()
                    && Stream.of(name.split("[/\\\\]", -1)).noneMatch(part -> part.isEmpty() || part.equals(".."));
        }
    }

    /** Opens the files of one kind for reading. It waits for no writer, and changes nothing. A new store has none. */
    Reader reader(Kind kind);

    /** Opens the files of one kind for writing. It waits until no other writer of that kind, in any process, is open. */
    Writer writer(Kind kind);

    /** Says where a file is, for a message. */
    default String locate(String name) {
        return name + " in " + this;
    }

    /**
     * Copies all ledgers and books into another store, byte for byte. Files that are there already stay, so a copy that
     * was interrupted can be repeated.
     *
     * @return the names of the files that were added
     * @throws BadInputException if this store is empty, or the other has different bytes under one of these names, or has
     *     other books; then nothing is copied
     */
    default List<String> copyTo(Store target) {
        return new StoreCopy(this, target).run();
    }

    /** Reads files, on one thread. It sees each file whole, and all that was committed before it was opened. */
    interface Reader extends AutoCloseable {
        /** The names of all files. */
        SortedSet<String> names();

        /** A file's bytes. Empty if there is no such file. */
        Optional<byte[]> read(String name);

        @Override
        void close();
    }

    /** Changes files. It reads its own changes, and nobody else does before {@link #commit}. Closing it drops any others. */
    interface Writer extends Reader {
        /** Adds or replaces a file. */
        void write(String name, byte[] bytes);

        /** Removes a file, if it is there. */
        void delete(String name);

        /**
         * Makes the changes last. It is the last call before {@link #close}. A crash in it must leave all of them or none,
         * or else the first few in the order in which they were made, each whole.
         */
        void commit();
    }
}
