global:
  evaluation_interval: 1m
  external_labels:
    cluster: prod
    replica: "0"
scrape_configs:
- job_name: dcgm
