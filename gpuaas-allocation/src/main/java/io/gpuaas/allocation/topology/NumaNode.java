package io.gpuaas.allocation.topology;

/**
 * One NUMA node of a host. CPUs are logical ones, as Kubernetes counts them.
 *
 * @param freeGpus all of them, unless the source says what pods have taken
 */
record NumaNode(String name, int gpus, int freeGpus, int cpus, int allocatableCpus, int freeCpus) {
    NumaNode whenEmpty() {
        return new NumaNode(name, gpus, gpus, cpus, allocatableCpus, allocatableCpus);
    }
}
