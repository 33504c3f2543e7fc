package io.gpuaas.allocation.ledger.file;

import io.gpuaas.model.store.Store;

/** A file in a store of ledgers. Its name may begin with folders. */
record StoredFile(Store store, String name) {
    String baseName() {
        return name.substring(name.lastIndexOf('/') + 1);
    }

    @Override
    public String toString() {
        return store.locate(name);
    }
}
