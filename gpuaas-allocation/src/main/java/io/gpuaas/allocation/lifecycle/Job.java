package io.gpuaas.allocation.lifecycle;

import java.util.List;

/** A Slurm job. Its record gives its GPUs in all, and not on which of its nodes each was. */
public record Job(String cluster, List<String> nodes, Tenure tenure) {}
