package io.gpuaas.cost.review;

import io.gpuaas.allocation.cause.Cause;

/** A cause in words for a reader who runs no GPUs. */
record CauseWords(String title, String meaning) {
    static CauseWords of(Cause cause) {
        return switch (cause) {
            case WORK -> new CauseWords("Work done", "");
            case STARTUP -> new CauseWords("Start-up", "held before the first work");
            case COMMUNICATION -> new CauseWords("Communication", "ranks waited for each other");
            case CHECKPOINT -> new CauseWords("Checkpoints", "jobs paused to save");
            case STRAGGLER -> new CauseWords("Stragglers and hangs", "a slow rank, or no step");
            case INPUT_STALL -> new CauseWords("Input stalls", "the GPU waited for the CPU");
            case OFF_PEAK -> new CauseWords("Off-peak serving", "replicas kept at low load");
            case PARKED -> new CauseWords("Parked", "held for hours, next to idle");
            case MEMORY_BOUND -> new CauseWords("Memory-bound", "as fast as memory allows");
            case UNEXPLAINED -> new CauseWords("Unexplained", "no signal says why");
            case QUOTA -> new CauseWords("Quota", "free while work was queued");
            case FRAGMENTATION -> new CauseWords("Fragments", "no waiting pod fitted");
            case FAULT -> new CauseWords("Faults", "unhealthy or cordoned");
            case NO_DEMAND -> new CauseWords("No demand", "nothing was seen to wait");
            case UNOBSERVED -> new CauseWords("Unobserved", "no scrape covers it");
        };
    }
}
