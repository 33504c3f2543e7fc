# Search borrows all of the cohort, and then ads takes its own quota back.
objects:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: h100}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: search}
    spec:
      namespaceSelector: {}
      cohortName: all
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: h100, resources: [{name: nvidia.com/gpu, nominalQuota: 8}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: ads}
    spec:
      namespaceSelector: {}
      cohortName: all
      preemption: {reclaimWithinCohort: Any}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: h100, resources: [{name: nvidia.com/gpu, nominalQuota: 8}]}]
steps:
  - {action: submit, workload: train, queue: search, gpusPerPod: 8}
  - {action: submit, workload: sweep, queue: search, pods: 2, gpusPerPod: 4}
  - {action: submit, workload: rank, queue: ads, gpusPerPod: 4, maximumExecutionTimeSeconds: 3600}
  - {action: wait, seconds: 3600}
