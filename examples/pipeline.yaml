# An image model's stages, in the order that a request passes them. A rate is of one replica, in requests a second.
namespace: vision
hop: 2ms
stages:
  - name: gateway
    kind: cpu
    replicas: 2
    rate: 1000
    latency: 1ms
    cores: 1
    pods: gateway-.*
    service: gateway
  - name: preprocess
    kind: cpu
    replicas: 3
    latency: 100ms
    concurrency: 4
    cores: 4
    pods: preprocess-.*
    spans: [decode, resize]
  - name: transfer
    kind: transfer
    replicas: 1
    rate: 2000
    latency: 3ms
    spans: upload
  - name: model
    kind: gpu
    replicas: 2
    latency: 80ms
    concurrency: 8
    cards: 1
    pods: model-.*
    spans: infer
  - name: postprocess
    kind: cpu
    replicas: 1
    rate: 250
    latency: 4ms
    cores: 0.5
    pods: postprocess-.*
    spans: encode
