currency: USD
discountRate: 8%
electricity: {perKwh: 0.12, pue: 1.3}
purchases:
  - model: NVIDIA H100 80GB HBM3
    cards: 64
    from: 2026-01
    pricePerCard: 32000 # with its share of the server
    lifeYears: 5
    residual: 10%
    loan: {rate: 7%, months: 36, down: 20%}
    watts: 450
    hostWatts: 250
  - model: NVIDIA A100-SXM4-80GB
    cards: 8
    from: 2026-01
    lease: {perCardMonth: 450, months: 36}
    watts: 220
costs:
  - {name: Space, perCardMonth: 60}
  - {name: Staff, perMonth: 15000}
  - {name: Storage and network, perMonth: 4000}
  - {name: Compliance, perMonth: 1000}
  - {name: Exit, once: 20000, from: 2031-01}
compare:
  model: NVIDIA H100 80GB HBM3
  utilization: 60%
  job: {gpuHours: 120, failed: 10%}
  tokens: {perSecond: 1500, rejected: 5%}
  offers:
    - {kind: reserve, perHour: 1.90, perMonth: 8000}
    - {kind: rent, perHour: 2.99, idle: 10%, perMonth: 8000}
    - {kind: serverless, perHour: 4.50}
    - {kind: api, perMillionTokens: 0.90, rejected: 3%}
