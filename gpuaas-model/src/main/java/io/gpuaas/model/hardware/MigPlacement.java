package io.gpuaas.model.hardware;

import java.util.List;
import org.immutables.value.Value;

/** Where instances of one profile fit on one model of card. Positions count memory slices. */
@Value.Immutable
public abstract class MigPlacement {
    MigPlacement() {}

    /** It has no suffix, and stands for those that have one too. */
    public abstract MigProfile profile();

    /** How many adjoining memory slices one instance takes. */
    public abstract int memorySlices();

    /** The memory slices at which an instance may start. */
    public abstract List<Integer> starts();

    @Override
    public String toString() {
        return profile() + " at " + starts();
    }
}
