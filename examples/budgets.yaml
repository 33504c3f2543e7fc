# Each is for the period that the command is given.
currency: USD
budgets:
  - {payer: discovery, amount: 900}
  - {payer: ranking, amount: 200}
  - {payer: research, gpuHours: 20}
