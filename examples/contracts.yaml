# What each team has agreed to. docs/guides/invoices.md has the format.
currency: USD
issuer: {name: GPU Platform, lines: [1 Example Street, Springfield]}
terms:
  rules:
    - {name: Nights, hours: "22:00-06:00", factor: 0.7}
  prices:
    - {item: storage, unit: GB-months, perUnit: 0.02}
  tax: {name: VAT, rate: 0.19}
contracts:
  - payer: discovery
    commitments:
      - {model: NVIDIA H100 80GB HBM3, gpus: 4, perHour: 2.00, from: 2026-09-01, to: 2026-09-04}
  - payer: research
    tiers: [{above: 0, factor: 0}, {above: 2, factor: 1}]
    minimum: 50
    prepaid: [{amount: 100, from: 2026-09-01, to: 2027-01-01}]
