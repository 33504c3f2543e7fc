package io.gpuaas.allocation.live;

import io.gpuaas.metrics.dialect.DcgmDialect;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.party.Owner;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.text.Texts;
import java.util.Optional;
import java.util.OptionalDouble;
import org.immutables.value.Value;

/** A workload and its share of one card, right now. */
@Value.Immutable
public abstract class Holder implements JsonResult {
    Holder() {}

    /** The pod or job, with the labels that the exporter gives it. */
    public abstract Owner owner();

    /** The value of the team label that the settings name. */
    public abstract Optional<String> team();

    /** The physical card, even where only an instance of it is held. */
    public abstract Card card();

    /** Present on a MIG instance. */
    public abstract Optional<MigProfile> profile();

    /** Its part of the physical card. Pods on one device split it equally. */
    public abstract Share share();

    /** The activity of its card or instance. Pods that share one each get all of it. */
    public abstract OptionalDouble utilization();

    /** {@code namespace/pod}, or a Slurm job's id. */
    String name() {
        return owner().label(DcgmDialect.SLURM_JOB).map(job -> "job " + job).orElseGet(owner()::toString);
    }

    @Override
    public String toString() {
        return name() + " holds " + (share().equals(Share.WHOLE) ? "" : share() + " of ") + card() + ", U "
                + Texts.percent(utilization());
    }
}
