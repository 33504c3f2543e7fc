package io.gpuaas.cost.review;

/** The checks by which a self-service GPU platform is accepted. */
public enum Check {
    TIME_TO_FIRST_GPU("Time to first GPU is measured"),
    NO_CLUSTER_RIGHTS("Users need no cluster rights and edit no YAML"),
    RESERVED_BUT_IDLE("Reserved-but-idle tends to zero"),
    TRAINING_QUEUED("All training passes a queue"),
    INFERENCE_GATED("All inference passes the gateway"),
    ALL_OWNED("All GPU time has an owner"),
    TEMPLATES_REVIEWED("Template changes are reviewed");

    private final String title;

    Check(String title) {
        this.title = title;
    }

    /** What must be true, as a sentence. */
    public String title() {
        return title;
    }
}
