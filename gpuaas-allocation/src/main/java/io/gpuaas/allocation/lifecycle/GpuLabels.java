package io.gpuaas.allocation.lifecycle;

import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.label.Labels;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What GPU Feature Discovery, or GKE, writes on a node. A number is 0 where its label is missing. */
public record GpuLabels(Labels labels) {
    private static final Pattern USED = Pattern.compile(
            "nvidia_com_(gpu_(product|count|replicas|memory|sharing_strategy)|mig_\\d.*_(count|replicas))"
                    + "|cloud_google_com_gke_(accelerator|gpu_partition_size|max_shared_clients_per_gpu)");
    private static final Pattern PRODUCT = Pattern.compile("(.+?)(?:-MIG-(.+?))?(-SHARED)?");

    /** Others are dropped, as some change all the time. */
    public static Labels usedOf(Labels all) {
        Map<String, String> used = new TreeMap<>(all.asMap());
        used.keySet().removeIf(name -> !USED.matcher(name).matches());
        return Labels.of(used);
    }

    public Optional<CardModel> model() {
        return product(1).or(() -> label("cloud_google_com_gke_accelerator")).map(CardModel::of);
    }

    /** Present where a unit of {@code nvidia.com/gpu} is a MIG instance, as with the strategy {@code single}. */
    public Optional<MigProfile> profile() {
        return product(2)
                .filter(name -> !name.equals("INVALID"))
                .or(() -> label("cloud_google_com_gke_gpu_partition_size"))
                .map(MigProfile::of);
    }

    /** The cards, or the instances where there is a {@link #profile}. */
    public long count() {
        return number("nvidia_com_gpu_count");
    }

    public long replicas() {
        return Math.max(number("nvidia_com_gpu_replicas"), number("cloud_google_com_gke_max_shared_clients_per_gpu"));
    }

    public long count(String migResource) {
        return number(migResource + "_count");
    }

    public long replicas(String migResource) {
        return number(migResource + "_replicas");
    }

    public long mebibytes() {
        return number("nvidia_com_gpu_memory");
    }

    public boolean saysShared() {
        return product(3).isPresent()
                || label("nvidia_com_gpu_sharing_strategy")
                        .filter(it -> !it.equals("none"))
                        .isPresent();
    }

    private Optional<String> product(int part) {
        return label("nvidia_com_gpu_product")
                .map(PRODUCT::matcher)
                .filter(Matcher::matches)
                .map(fields -> fields.group(part));
    }

    private long number(String name) {
        return label(name)
                .filter(text -> text.matches("\\d{1,7}"))
                .map(Long::parseLong)
                .orElse(0L);
    }

    private Optional<String> label(String name) {
        return Optional.ofNullable(labels.get(name));
    }
}
