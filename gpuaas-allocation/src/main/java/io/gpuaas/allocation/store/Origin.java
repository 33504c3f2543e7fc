package io.gpuaas.allocation.store;

/** Where a row comes from, and so whether the other time of its card is in the books too. */
public enum Origin {
    /** A card that an exporter or a node reports. */
    FLEET(Extent.Kind.CARDS),
    /** A pod or job on a node of which nothing else is known. */
    UNLISTED(Extent.Kind.CARDS),
    SACCT(Extent.Kind.SACCT),
    USAGE(Extent.Kind.USAGE);

    private final Extent.Kind kind;

    Origin(Extent.Kind kind) {
        this.kind = kind;
    }

    public Extent.Kind kind() {
        return kind;
    }

    public boolean hasCapacity() {
        return this == FLEET;
    }
}
