package io.gpuaas.allocation.mig;

import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.json.JsonResult;
import org.immutables.value.Value;

/** A MIG instance and its position on a card. */
@Value.Immutable
public abstract class MigInstance implements JsonResult {
    MigInstance() {}

    /** Its size, with any suffix such as {@code +me}. */
    public abstract MigProfile profile();

    /** Its first memory slice, as {@code nvidia-smi mig -lgi} shows it. */
    public abstract int start();

    /** Such as {@code 3g.40gb@4}. */
    @Override
    public String toString() {
        return profile() + "@" + start();
    }
}
