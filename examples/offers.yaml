# What a card costs on demand and reserved, for a capacity plan.
currency: USD
rates:
  - {model: NVIDIA H100 80GB HBM3, perHour: 2.99}
  - {model: NVIDIA H100 80GB HBM3, perHour: 1.90, option: reserved}
  - {model: NVIDIA A100-SXM4-80GB, perHour: 1.40}
  - {model: NVIDIA A100-SXM4-80GB, perHour: 0.90, option: reserved}
