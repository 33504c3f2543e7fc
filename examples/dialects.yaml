# A site's own exporter and engine. docs/reference/dialects.md explains each key.
accelerators:
  - name: acme
    cardLabel: serial
    modelLabels: product
    hostLabel: host
    podLabel: pod
    resources: acme.io/npu
    metrics:
      - {gives: activity, name: acme_busy, unit: percent}
      - {gives: power, name: acme_power, unit: milliwatts}
engines:
  - name: rocket
    modelLabels: llm
    ignoredLabels: rank
    metrics:
      - {gives: inputTokens, name: rocket_input_total}
      - {gives: outputTokens, name: rocket_output_total}
without: [gaudi]
