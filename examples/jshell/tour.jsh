// Run with: examples/gpuaas jshell examples/jshell/tour.jsh
// For your own cluster, read Prometheus.at("http://localhost:9090") in place of the simulated month.
var ledger = Meter.standard().read(new ReferenceMonth(), Window.month("2026-09"));
var bill = Statement.of(ledger, RateCard.flat("USD 2.50"), "team");
System.out.println(bill.toTable());

// Why does dev owe that much?
System.out.println(bill.line("dev").explain());

// A, U and E for one node, ten days at a time.
ledger.where("node", "node-7").overTime(Duration.ofDays(10)).forEach((days, usage) -> System.out.println(days + ": " + usage));

// What would half of those notebooks cost?
var half = Fixture.withCards(8, "NVIDIA H100 80GB HBM3").team("dev").holds(4).forHours(625).atActivity(0.08);
System.out.println("\n" + half.bill(RateCard.flat("USD 2.50"), "team").line("dev"));

// What is dev charged, with 500 free hours and a prepaid grant?
System.out.println("\n" + Billing.of(ReferenceMonth.RATES, ReferenceMonth.CONTRACTS).invoices(ledger).of("dev").toTable());
