package io.gpuaas.testbed;

/** The simulated cards and their prices, in cents an hour. */
enum Model {
    H100("NVIDIA H100 80GB HBM3", 7, 250, 210),
    A100("NVIDIA A100-SXM4-80GB", 7, 140, 140),
    A30("NVIDIA A30", 4, 55, 55);

    /** The one profile with a price of its own, on the A100. */
    static final String PRICED_PROFILE = "1g.10gb";

    static final int PROFILE_CENTS = 25;

    final String fullName;
    final int slices;
    final int cents;
    final int centsAfterThePriceChange;

    Model(String fullName, int slices, int cents, int centsAfterThePriceChange) {
        this.fullName = fullName;
        this.slices = slices;
        this.cents = cents;
        this.centsAfterThePriceChange = centsAfterThePriceChange;
    }
}
