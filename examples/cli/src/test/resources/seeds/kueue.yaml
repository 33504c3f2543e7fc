apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: h100}
spec:
  nodeLabels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3}
  nodeTaints: [{key: nvidia.com/gpu, effect: NoSchedule}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: search}
spec:
  namespaceSelector: {}
  resourceGroups:
    - coveredResources: [nvidia.com/gpu, cpu, memory]
      flavors:
        - name: h100
          resources: [{name: nvidia.com/gpu, nominalQuota: 16}, {name: cpu, nominalQuota: 192}, {name: memory, nominalQuota: 2Ti}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: gpus, namespace: search}
spec: {clusterQueue: search}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: train, namespace: search, creationTimestamp: "2026-09-01T08:00:00Z"}
spec:
  queueName: gpus
  priority: 10
  podSets:
    - name: main
      count: 2
      template: {spec: {tolerations: [{operator: Exists}], containers: [{resources: {requests: {nvidia.com/gpu: 4, cpu: 500m}}}]}}
status:
  admission: {clusterQueue: search, podSetAssignments: [{name: main, count: 2, flavors: {nvidia.com/gpu: h100, cpu: h100}}]}
  conditions:
    - {type: QuotaReserved, status: "True", lastTransitionTime: "2026-09-01T08:05:00Z"}
    - {type: Admitted, status: "True", lastTransitionTime: "2026-09-01T08:05:00Z"}
