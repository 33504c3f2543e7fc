package io.gpuaas.metrics.exporter;

/** The unit in which an exporter gives a {@link Quantity}. */
public enum Unit {
    /** From 0 to 1. */
    RATIO(1),
    /** From 0 to 100. */
    PERCENT(100),
    /** Of memory. */
    BYTES(1024 * 1024),
    /** 1,024 bytes. */
    KIB(1024),
    /** 1,024 KiB. */
    MIB(1),
    /** 1,024 MiB. */
    GIB(1.0 / 1024),
    /** Of power. */
    WATTS(1),
    /** Thousandths of a watt. */
    MILLIWATTS(1000),
    /** Of energy. */
    JOULES(0.001),
    /** Thousandths of a joule. */
    MILLIJOULES(1),
    /** Millionths of a joule. */
    MICROJOULES(1000);

    /** How many make one of DCGM's: a ratio, a MiB, a watt or a millijoule. */
    final double divisor;

    Unit(double divisor) {
        this.divisor = divisor;
    }
}
