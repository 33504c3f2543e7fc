package io.gpuaas.adapter.jdbc;

import io.gpuaas.cost.invoice.Invoice;
import io.gpuaas.cost.invoice.InvoiceLine;
import io.gpuaas.cost.invoice.IssuedInvoices;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Repeats issued invoices as rows. gpuaas never reads them. */
final class InvoiceRows {
    private InvoiceRows() {}

    static void insert(Sql sql, String file, byte[] bytes) throws SQLException {
        if (!file.matches("invoices-\\d+-[\\d_TZ.-]+\\.json")) {
            return;
        }
        IssuedInvoices issued = IssuedInvoices.parse(file, bytes);
        List<List<@Nullable Object>> invoices = new ArrayList<>();
        List<List<@Nullable Object>> lines = new ArrayList<>();
        for (Invoice it : issued.all()) {
            String number = it.number().orElseThrow();
            invoices.add(Arrays.asList(
                    number,
                    file,
                    issued.statement(),
                    it.corrects().orElse(null),
                    it.level(),
                    it.payer(),
                    it.window().start().atOffset(ZoneOffset.UTC),
                    it.window().end().atOffset(ZoneOffset.UTC),
                    it.issued().orElseThrow(),
                    it.total().currency().getCurrencyCode(),
                    it.subtotal().amount(),
                    it.tax().amount(),
                    it.total().amount(),
                    it.prepaidUsed().amount(),
                    it.due().amount(),
                    it.refund().amount()));
            for (int i = 0; i < it.lines().size(); i++) {
                InvoiceLine line = it.lines().get(i);
                lines.add(Arrays.asList(
                        number,
                        i + 1,
                        line.kind().name().toLowerCase(Locale.ROOT),
                        line.description(),
                        line.quantity(),
                        line.unit(),
                        line.unitPrice().amount(),
                        line.amount().amount()));
            }
        }
        sql.runForEach("INSERT INTO gpuaas_invoice VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", invoices);
        sql.runForEach("INSERT INTO gpuaas_invoice_line VALUES (?, ?, ?, ?, ?, ?, ?, ?)", lines);
    }
}
