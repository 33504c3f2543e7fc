package io.gpuaas.model.hardware;

import java.util.List;
import org.immutables.value.Value;

/** Where instances of one profile fit on one model of card. Positions count memory slices. */
@Value.Immutable
public abstract class MigPlacement {
    MigPlacement() {}

    public abstract MigProfile profile();

    public abstract int memorySlices();

    /** The memory slices at which an instance may start. */
    public abstract List<Integer> starts();

    @Override
    public String toString() {
        return profile() + " at " + starts();
    }
}
