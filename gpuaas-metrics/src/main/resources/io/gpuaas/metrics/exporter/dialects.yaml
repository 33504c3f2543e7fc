# The dialects that come with gpuaas. docs/reference/dialects.md explains each key.
accelerators:
  - name: amd
    prefixes: ["", amd_]
    # In a VM the serial number is empty.
    cardLabel: serial_number
    deviceLabels: [hostname, gpu_id]
    # card_model is a part number.
    modelLabels: [card_series, card_model]
    modelNames:
      - {match: 102-G30211-*, name: AMD Instinct MI300X OAM}
      - {match: "???-??????-*"}
      - {match: 0x*}
    hostLabel: hostname
    podLabel: pod
    jobLabel: job_id
    exporterPods: ["*metrics-exporter-?????/", "*metrics-exporter-?????/*exporter*"]
    ignoredLabels: [card_vendor, cluster_name, deployment_mode, driver_version, gpu_memory_partition_type, gpu_partition_id,
                    gpu_uuid, kfd_process_id, vbios_version]
    modeLabel: gpu_compute_partition_type
    partitions:
      - {modes: [spx, none, na], resources: amd.com/spx_*, perCard: 1}
      - {modes: dpx, resources: amd.com/dpx_*, perCard: 2}
      - {modes: tpx, resources: amd.com/tpx_*, perCard: 3}
      - {modes: qpx, resources: amd.com/qpx_*, perCard: 4}
      - {modes: cpx, models: "*MI300A*", resources: amd.com/cpx_*, perCard: 6}
      - {modes: cpx, models: "*MI308*", resources: amd.com/cpx_*, perCard: 4}
      - {modes: cpx, resources: amd.com/cpx_*, perCard: 8}
    resources: amd.com/gpu
    nodeModelLabels: amd.com/gpu.product-name
    nodeModeLabels: [amd.com/gpu.compute-memory-partition, amd.com/compute-memory-partition]
    metrics:
      # On a partitioned card, partition 0 has the whole card's gpu_gfx_activity.
      - {gives: activity, name: gpu_gfx_activity, unit: percent, scope: cards}
      - {gives: activity, name: gpu_gfx_busy_instantaneous, unit: percent, scope: partitions, meanOver: xcc_index}
      - {gives: memoryUsed, name: gpu_used_vram, unit: MiB}
      - {gives: memoryTotal, name: gpu_total_vram, unit: MiB}
      - {gives: power, name: gpu_package_power, unit: watts}
      - {gives: power, name: gpu_power_usage, unit: watts}
      - {gives: energy, name: gpu_energy_consumed, unit: microjoules}
      - {gives: health, name: gpu_health, faultAt: 0}

  - name: ascend
    prefixes: [npu_chip_info_]
    cardLabel: vdie_id
    modelLabels: model_name
    # A node's label has 910B3 where the exporter has 910B3-Ascend-V1.
    modelNames:
      - {match: "*-*", name: "*"}
      - {match: "*", name: "*-Ascend-V1"}
    podLabel: pod_name
    containerLabel: container_name
    severalPods: not_displayed_for_multi_pod
    # A chip's series names a pod that has only a vNPU of it as it would name its owner.
    partHolderMetric: vnpu_pod_aicore_utilization
    infoLabel: id
    ignoredLabels: [id, pcie_bus_info]
    partitions:
      - {resources: huawei.com/Ascend310P-1c*, perCard: 8}
      - {resources: huawei.com/Ascend310P-2c*, perCard: 4}
      - {resources: huawei.com/Ascend310P-4c*, perCard: 2}
    cores:
      - {models: 310P*, resources: huawei.com/npu-core, perCard: 8}
      - {models: 910A*, resources: huawei.com/npu-core, perCard: 30}
      - {models: 910B2*, resources: huawei.com/npu-core, perCard: 24}
    resources: [huawei.com/Ascend910, huawei.com/Ascend310, huawei.com/Ascend310P, huawei.com/npu, gres/npu]
    nodeModelLabels: node.kubernetes.io/npu.chip.name
    metrics:
      - {gives: activity, name: utilization, unit: percent, shownAs: npu_chip_info_utilization}
      - {gives: memoryUsed, name: hbm_used_memory, unit: MiB}
      - {gives: memoryTotal, name: hbm_total_memory, unit: MiB}
      - {gives: memoryUsed, name: used_memory, unit: MiB, where: {model_name: 310*}}
      - {gives: memoryTotal, name: total_memory, unit: MiB, where: {model_name: 310*}}
      - {gives: power, name: power, unit: watts}
      # -1 means unknown.
      - {gives: health, name: health_status, faultAt: 0}
      - {gives: presence, name: aicore_current_freq}

  - name: gaudi
    cardLabel: UUID
    # No label names the model, but the UUID has the chip's code.
    modelLabels: UUID
    modelNames:
      - {match: "*HL2000*", name: Gaudi}
      - {match: "*HL2080*", name: Gaudi 2}
      - {match: "*HL3090*", name: Gaudi 3}
      - {match: "*"}
    infoMetric: habanalabs_kube_info
    infoLabel: instance
    podLabel: pod_name
    namespaceLabel: pod_namespace
    ignoredLabels: [Serial, device, driver, fit, id, spi]
    resources: [habana.ai/gaudi, gres/gaudi]
    metrics:
      - {gives: activity, name: habanalabs_utilization, unit: percent}
      - {gives: memoryUsed, name: habanalabs_memory_used_bytes, unit: bytes}
      - {gives: memoryTotal, name: habanalabs_memory_total_bytes, unit: bytes}
      - {gives: power, name: habanalabs_power_mW, unit: milliwatts}
      - {gives: energy, name: habanalabs_energy, unit: millijoules}
      - {gives: health, name: habanalabs_pending_rows_with_double_bit_ecc_errors, faultAbove: 0}

  - name: neuron
    deviceLabels: [instance_id, neuroncore]
    seriesPerCore: true
    modelLabels: instance_type
    # Each process repeats the cores under its runtime_tag.
    ignoredLabels: [instance_name, runtime_tag, subnet_id]
    cores:
      - {models: [inf1.*, trn2*], resources: aws.amazon.com/neuroncore, perCard: 4}
      - {models: [inf2.*, trn1*], resources: aws.amazon.com/neuroncore, perCard: 2}
    resources: [aws.amazon.com/neuron, aws.amazon.com/neurondevice, gres/neuron]
    nodeModelLabels: node.kubernetes.io/instance-type
    metrics:
      - {gives: activity, name: neuroncore_utilization_ratio, unit: ratio}

  - name: tpu
    where: {make: cloud-tpu}
    cardLabel: accelerator_id
    modelLabels: model
    podLabel: pod
    ignoredLabels: tpu_topology
    # A chip has its number on the host, another in the slice of each job, and for memory one for each core.
    idsVary: true
    resources: [google.com/tpu, gres/tpu]
    nodeModelLabels: cloud.google.com/gke-tpu-accelerator
    metrics:
      # The first of each pair has the held devices, and the second has all.
      - {gives: activity, name: duty_cycle, unit: percent, shownAs: TPU duty_cycle}
      - {gives: activity, name: duty_cycle_node, unit: percent, shownAs: TPU duty_cycle}
      - {gives: memoryUsed, name: memory_used, unit: bytes}
      - {gives: memoryUsed, name: memory_used_node, unit: bytes}
      - {gives: memoryTotal, name: memory_total, unit: bytes}
      - {gives: memoryTotal, name: memory_total_node, unit: bytes}

  - name: gke
    where: {make: nvidia}
    cardLabel: accelerator_id
    modelLabels: model
    podLabel: pod
    metrics:
      - {gives: activity, name: duty_cycle, unit: percent}
      - {gives: activity, name: duty_cycle_gpu_node, unit: percent, shownAs: duty_cycle}
      - {gives: memoryUsed, name: memory_used, unit: bytes}
      - {gives: memoryUsed, name: memory_used_gpu_node, unit: bytes}
      - {gives: memoryTotal, name: memory_total, unit: bytes}
      - {gives: memoryTotal, name: memory_total_gpu_node, unit: bytes}

  # GKE's GPUs and TPUs in Cloud Monitoring.
  - name: gke-monitoring
    prefixes: ["kubernetes_io:container_accelerator_", "kubernetes_io:node_accelerator_"]
    cardLabel: accelerator_id
    modelLabels: model
    podLabel: pod_name
    namespaceLabel: namespace_name
    containerLabel: container_name
    clusterLabel: cluster_name
    ignoredLabels: [make, monitored_resource]
    metrics:
      - {gives: activity, name: duty_cycle, unit: percent, where: {make: nvidia}}
      - {gives: activity, name: duty_cycle, unit: percent, where: {make: cloud-tpu}, shownAs: TPU duty_cycle}
      # A TPU's memory may come by core.
      - {gives: memoryUsed, name: memory_used, unit: bytes, where: {make: nvidia}}
      - {gives: memoryTotal, name: memory_total, unit: bytes, where: {make: nvidia}}

  # nvidia_gpu_exporter
  - name: nvidia-smi
    cardLabel: uuid
    cardPrefix: GPU-
    modelLabels: name
    infoMetric: nvidia_smi_gpu_info
    infoLabel: uuid
    metrics:
      - {gives: activity, name: nvidia_smi_utilization_gpu_ratio, unit: ratio}
      - {gives: memoryUsed, name: nvidia_smi_memory_used_bytes, unit: bytes}
      - {gives: memoryTotal, name: nvidia_smi_memory_total_bytes, unit: bytes}
      - {gives: power, name: nvidia_smi_power_draw_watts, unit: watts}
      - {gives: energy, name: nvidia_smi_energy_joules_total, unit: joules}
      - {gives: health, name: nvidia_smi_gpu_recovery_action, faultAbove: 0}

engines:
  - name: sglang
    prefixes: ["sglang:", sglang_]
    modelLabels: model_name
    roleLabel: engine_type
    # These ranks repeat each other. Those of dp_rank serve requests of their own.
    ignoredLabels: [tp_rank, pp_rank, moe_ep_rank]
    partLabels: [cache_source, dp_rank, engine_type, is_streaming, priority]
    metrics:
      - {gives: inputTokens, name: prompt_tokens_total}
      - {gives: outputTokens, name: generation_tokens_total}
      - {gives: cachedTokens, name: cached_tokens_total}
      - {gives: requests, name: e2e_request_latency_seconds_count}
      - {gives: timeToFirstToken, name: time_to_first_token_seconds_bucket}
      - {gives: interTokenLatency, name: inter_token_latency_seconds_bucket}
      - {gives: interTokenLatency, name: time_per_output_token_seconds_bucket}
      - {gives: requestLatency, name: e2e_request_latency_seconds_bucket}
      - {gives: runningRequests, name: num_running_reqs}
      - {gives: waitingRequests, name: num_queue_reqs}
      - {gives: kvCacheUsage, name: token_usage, unit: ratio}

  - name: tensorrt-llm
    prefixes: [trtllm_]
    partLabels: [engine_type, finished_reason]
    modelLabels: model_name
    metrics:
      - {gives: inputTokens, name: prompt_tokens_total}
      - {gives: outputTokens, name: generation_tokens_total}
      - {gives: cachedTokens, name: prompt_cached_tokens_total}
      - {gives: requests, name: e2e_request_latency_seconds_count}
      - {gives: timeToFirstToken, name: time_to_first_token_seconds_bucket}
      - {gives: timePerOutputToken, name: time_per_output_token_seconds_bucket}
      - {gives: requestLatency, name: e2e_request_latency_seconds_bucket}
      - {gives: runningRequests, name: num_requests_running}
      - {gives: waitingRequests, name: num_requests_waiting}
      - {gives: kvCacheUsage, name: kv_cache_utilization, unit: ratio}

  - name: triton
    modelLabels: model
    genericModels: [tensorrt_llm, tensorrt_llm_bls, ensemble]
    metrics:
      - {gives: inputTokens, name: nv_llm_input_token_len_sum}
      - {gives: outputTokens, name: nv_llm_output_token_len_sum}
      - {gives: requests, name: nv_llm_output_token_len_count}
      - {gives: runningRequests, name: nv_trt_llm_request_metrics, where: {request_type: scheduled}}
      - {gives: waitingRequests, name: nv_trt_llm_request_metrics, where: {request_type: waiting}}
      - {gives: kvCacheUsage, name: nv_trt_llm_kv_cache_block_metrics, unit: ratio, where: {kv_cache_block_type: fraction}}

  - name: nim
    # Its names have no prefix, so they could be anyone's.
    where: {model_name: "?*"}
    partLabels: finished_reason
    modelLabels: model_name
    metrics:
      - {gives: inputTokens, name: prompt_tokens_total}
      - {gives: outputTokens, name: generation_tokens_total}
      - {gives: requests, name: request_finish_total}
      - {gives: timeToFirstToken, name: time_to_first_token_seconds_bucket}
      - {gives: interTokenLatency, name: time_per_output_token_seconds_bucket}
      - {gives: requestLatency, name: e2e_request_latency_seconds_bucket}
      - {gives: runningRequests, name: num_requests_running}
      - {gives: waitingRequests, name: num_requests_waiting}
      - {gives: kvCacheUsage, name: gpu_cache_usage_perc, unit: ratio}

  - name: tgi
    # It has no model label, unless the scrape target adds one.
    modelLabels: [model_name, model, model_id]
    caveat: It counts the input of failed requests too.
    metrics:
      - {gives: inputTokens, name: tgi_request_input_length_sum}
      - {gives: outputTokens, name: tgi_request_generated_tokens_sum}
      - {gives: requests, name: tgi_request_generated_tokens_count}
      - {gives: timePerOutputToken, name: tgi_request_mean_time_per_token_duration_bucket}
      - {gives: requestLatency, name: tgi_request_duration_bucket}
      - {gives: runningRequests, name: tgi_batch_current_size}
      - {gives: waitingRequests, name: tgi_queue_size}

  - name: dynamo
    layer: frontend
    prefixes: [dynamo_frontend_]
    modelLabels: model
    metrics:
      - {gives: inputTokens, name: input_sequence_tokens_sum}
      - {gives: outputTokens, name: output_tokens_total}
      - {gives: cachedTokens, name: cached_tokens_sum}
      - {gives: timeToFirstToken, name: time_to_first_token_seconds_bucket}
      - {gives: interTokenLatency, name: inter_token_latency_seconds_bucket}
      - {gives: requestLatency, name: request_duration_seconds_bucket}
      - {gives: runningRequests, name: inflight_requests}
      - {gives: waitingRequests, name: queued_requests}

  - name: envoy-ai-gateway
    layer: gateway
    # What a cloud's own service answered ran on no card of the fleet.
    where: {gen_ai_provider_name: "!aws*|azure*|gcp*"}
    modelLabels: gen_ai_request_model
    tenantLabels: [tenant, tenant_id, x_tenant_id]
    metrics:
      # Cached tokens are part of the input. Some releases put the unit in the name.
      - {gives: inputTokens, name: gen_ai_client_token_usage_sum, where: {gen_ai_token_type: input}}
      - {gives: inputTokens, name: gen_ai_client_token_usage_token_sum, where: {gen_ai_token_type: input}}
      - {gives: outputTokens, name: gen_ai_client_token_usage_sum, where: {gen_ai_token_type: output}}
      - {gives: outputTokens, name: gen_ai_client_token_usage_token_sum, where: {gen_ai_token_type: output}}
      - {gives: cachedTokens, name: gen_ai_client_token_usage_sum, where: {gen_ai_token_type: cached_input}}
      - {gives: cachedTokens, name: gen_ai_client_token_usage_token_sum, where: {gen_ai_token_type: cached_input}}
      - {gives: timeToFirstToken, name: gen_ai_server_time_to_first_token_seconds_bucket}
      - {gives: timePerOutputToken, name: gen_ai_server_time_per_output_token_seconds_bucket}
