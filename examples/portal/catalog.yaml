images: ["registry.example.com/*", kserve/huggingfaceserver]
prometheus: http://prometheus.monitoring:9090
teams:
  - {name: discovery, namespace: search, queues: [gpus], maxGpus: 16, maxHours: 72}
offers:
  - {cluster: prod, flavor: h100, model: NVIDIA H100 80GB HBM3, gpusPerNode: 8}
limits: {requestsPerMinute: 600, tokensPerMinute: 200000, concurrency: 16}
tenants:
  - {id: batch-scoring, tokensPerMinute: 2000000}
