package io.gpuaas.allocation.ledger.file;

import io.gpuaas.model.store.Store;
import java.util.HashMap;
import java.util.Map;

/** The readers of some stores of ledgers, each opened at its first use. They are for one thread. */
final class OpenStores implements AutoCloseable {
    private final Map<Store, Store.Reader> readers = new HashMap<>();

    Store.Reader of(Store store) {
        return readers.computeIfAbsent(store, it -> it.reader(Store.Kind.LEDGERS));
    }

    @Override
    public void close() {
        readers.values().forEach(Store.Reader::close);
    }
}
