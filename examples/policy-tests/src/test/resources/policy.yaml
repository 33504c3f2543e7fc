currency: USD
unallocated: {share: gpuHours}
platform: {namespaces: [monitoring], share: cost}
credits:
  - {reason: Xid 79 on GPU-1, from: 2026-01-01T06:00:00Z, to: 2026-01-01T08:00:00Z, where: {card: GPU-1}}
