package io.gpuaas.metrics.dialect;

import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.label.Labels;

/**
 * The meaning of one series' labels, independent of the exporter version. A value that the series lacks is "".
 *
 * @param instance the MIG instance's id
 * @param profile the MIG instance's profile
 * @param holder identifies the workload; empty on a free device
 * @param labels the workload's labels, and any others that describe neither the card nor the scraper
 * @param scraper distinguishes the copies that several scrapers make
 * @param gauge what reports call the gauge of activity, if it is not one of DCGM's
 */
public record DcgmSeries(
        String uuid,
        Card card,
        String instance,
        String profile,
        String holder,
        Labels labels,
        String scraper,
        String gauge) {

    public boolean isHeld() {
        return !holder.isEmpty();
    }
}
