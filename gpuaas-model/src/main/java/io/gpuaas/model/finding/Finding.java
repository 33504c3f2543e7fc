package io.gpuaas.model.finding;

import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.json.PlainJson;
import java.math.BigDecimal;
import java.util.Optional;
import org.immutables.value.Value;

/** A warning about a result: something that may make a figure wrong, but did not stop the calculation. Read these before you send an invoice. */
@Value.Immutable
public abstract class Finding implements JsonResult {
    Finding() {}

    /** What a finding is about. Later releases add codes. */
    public enum Code {
        /** Scrapes are missing, so some time is estimated or unobserved. */
        SCRAPE_GAP,
        /** A gap has not closed yet, so a later run may give other figures. */
        PROVISIONAL,
        /** A card was silent for so long that it counts as out of the fleet. */
        CARD_ABSENT,
        /** The source covers only part of the window, and the caller allowed that. */
        PARTIAL_SOURCE,
        /** The label matchers hide some of a card's series and not others. */
        PARTLY_MATCHED,
        /** Some activity comes from a less precise gauge than {@code SM_ACTIVE}. */
        ACTIVITY_FALLBACK,
        /** Some held time has no activity reading. */
        NO_ACTIVITY,
        /** Readings that cannot be true were dropped or clamped. */
        IMPOSSIBLE_VALUE,
        /** A card worked while nobody was seen to hold it. */
        UNOWNED_ACTIVITY,
        /** Several holders were seen on one device, and split it equally. */
        SHARED_CARD,
        /** The shares on a card came to more than the card, and were scaled down. */
        OVERSOLD,
        /** The slices of an unknown card model were taken from known cards with the same MIG profile. */
        MIG_GEOMETRY_ASSUMED,
        /** Scrapers of one card show different labels or holders, or copies of a counter different values. */
        COPIES_DISAGREE,
        /** The pods of a cluster could not be seen for a time. */
        LIFECYCLE_GAP,
        /** The source has pod lifecycles that could not be used. */
        LIFECYCLES_UNUSED,
        /** The exporter and the records of pods or jobs differ on who held a card. */
        HOLDERS_DISAGREE,
        /** A pod asked for GPUs on a node that reported none. */
        NODE_WITHOUT_GPUS,
        /** What a node's GPUs are had to be worked out without its labels. */
        INVENTORY_ASSUMED,
        /** The exporter and Kubernetes may have two names for one node. */
        NODES_UNMATCHED,
        /** A holder, or its share of a card, is not known. */
        NOT_BOOKED,
        /** The ledger is of objects as they stood at one moment, which lack the pods that were deleted before. */
        ONE_MOMENT,
        /** Pods asked for accelerators of a maker whose cards gpuaas does not bill. */
        OTHER_ACCELERATORS,
        /** Slurm lists jobs as running long past their time limits. */
        RUNAWAY_JOBS,
        /** Slurm jobs were billed for time in which they were suspended. */
        SUSPENDED_JOBS,
        /** The times in a file fit another time zone than the one given. */
        WRONG_ZONE,
        /** No tokens were counted. */
        NO_TOKENS,
        /** A counter's first value was from long before it was first scraped. */
        UNDATED_TOKENS,
        /** Models held cards in a time for which no tokens were metered or logged. */
        UNCOUNTED_TIME,
        /** An engine lacks a count, or counts something a little different. */
        ENGINE_LIMITS,
        /** An exporter reports a fault on some cards. */
        CARD_FAULT,
        /** Some records of a log lack a model or a count of tokens. */
        INCOMPLETE_RECORDS,
        /** Some records of a log could not be read. */
        MALFORMED_RECORDS,
        /** Some records of a log repeat a request's id. */
        REPEATED_REQUESTS,
        /** A model's engines and its gateway counted different numbers of tokens. */
        TOKEN_GAP,
        /** The Endpoint Picker counted some tenants as {@code other}. */
        TENANTS_FOLDED,
        /** A model made tokens on cards that the ledger does not show. */
        MODEL_WITHOUT_CARDS,
        /** A latency figure is of something a little different, or is missing. */
        LATENCY_FALLBACK,
        /** A ledger was narrowed to a value that nothing in it has. */
        NO_MATCH,
        /** Some held time lacks a label that the statement groups by. */
        MISSING_LABEL,
        /** Lines of a statement have values that differ only in case or spelling. */
        ALIKE_VALUES,
        /** The rate card's default priced a model that it does not list. */
        DEFAULT_RATE,
        /** A pool, a part of a policy or a budget fits nothing in the ledger. */
        UNMATCHED_RULE,
        /** The books do not show what is left of a grant, so all of it was taken to be. */
        UNKNOWN_BALANCE,
        /** Kueue's objects use a feature that the model of admission lacks. */
        NOT_MODELLED,
        /** Workloads would preempt each other without end. */
        PREEMPTION_LOOP,
        /** A replay leaves out some of a history, or knows only part of a workload's length. */
        PARTIAL_HISTORY,
        /** A replay never admitted some workloads. */
        NEVER_ADMITTED,
        /** Imported prices may not mean what they did where they came from. */
        IMPORTED_PRICES,
        /** The rate card prices a MIG profile that its model does not offer. */
        UNKNOWN_PROFILE,
        /** A review had few signals or none, so most idle time is unexplained. */
        NO_SIGNALS,
        /** A change might help, and the data is not enough to advise it. */
        NOT_ADVISED,
        /** The data does not show which stage limits a pipeline, or leaves a doubt about it. */
        LIMIT_UNCERTAIN,
        /** A pipeline's pool cannot be sized, or its stated rate is not the measured one. */
        SIZE_UNCERTAIN,
        /** No card is reported at all. */
        NO_CARDS,
        /** Some cards have no power reading. */
        NO_POWER,
        /** Some cards have no {@code SM_ACTIVE}. */
        SM_ACTIVE_OFF,
        /** An exporter names no holder on any card. */
        POD_MAPPING_OFF,
        /** Some holders have no team. */
        NO_TEAM_LABEL,
        /** Some cards are scraped more than once. */
        DUPLICATE_SCRAPERS,
        /** The store keeps less than a month. */
        SHORT_RETENTION,
        /** A profiling gauge stands still at a value that GPU_UTIL contradicts. */
        PROFILING_STUCK,
        /** Kueue runs, and does not expose its quotas. */
        KUEUE_QUOTA_METRICS_OFF,
        /** A label has a value for each pod or request, or so many that they are folded. */
        HIGH_CARDINALITY,
        /** Some cards have none of the gauges that the meter reads. */
        NO_METERED_GAUGE,
        /** Kubernetes has GPU nodes on which no card is reported. */
        NODES_NOT_SCRAPED,
        /** Running pods ask for GPUs, and the exporter names them on no card. */
        UNMAPPED_PODS,
        /** Kubernetes offers more GPUs than the exporters report. */
        CARD_COUNTS_DIFFER,
        /** KAI or Run:ai runs, and kube-state-metrics does not show which pods have what part of a card. */
        FRACTION_METADATA_MISSING,
        /** Volcano or HAMi runs, and kube-state-metrics does not show the annotations that size its pods. */
        VGPU_METADATA_MISSING,
        /** kube-state-metrics lists pods, and none of their labels. */
        POD_LABELS_MISSING,
        /** The usage that Kueue records for a queue is not what its pods request. */
        QUEUE_USAGE_DIFFERS,
        /** A pod's GPUs and CPUs do not fit one NUMA node, or its cards share no NVLink. */
        HOST_LAYOUT
    }

    /** Takes the message and the advice as whole sentences, since they are printed one after the other. */
    public static Finding of(Code code, String message, String advice) {
        return ImmutableFinding.builder()
                .code(code)
                .message(message)
                .advice(advice)
                .build();
    }

    /** What to test for in a program, since the words may change. */
    public abstract Code code();

    /** What was seen, and what it does to the figures. */
    public abstract String message();

    /** What to do about it. */
    public abstract String advice();

    /** The GPU-hours that it puts in doubt. Empty if it is not about GPU time, or if the amount is not known. */
    public abstract Optional<BigDecimal> gpuHours();

    /** The money that it puts in doubt, in the statement's currency. Empty until it is priced, or if it is not known. */
    public abstract Optional<BigDecimal> cost();

    /** Returns a copy that puts this many GPU-hours in doubt. */
    public Finding withGpuHours(BigDecimal gpuHours) {
        return ImmutableFinding.builder().from(this).gpuHours(gpuHours).build();
    }

    /** Returns a copy that puts this much money in doubt. */
    public Finding withCost(BigDecimal cost) {
        return ImmutableFinding.builder().from(this).cost(cost).build();
    }

    @Override
    public String toString() {
        return code() + ": " + message() + " " + advice();
    }

    /** Returns it as it stands in a statement's JSON. */
    @Override
    public String toJson() {
        return PlainJson.object(
                "code", code(), "message", message(), "advice", advice(), "gpuHours", gpuHours(), "cost", cost());
    }
}
