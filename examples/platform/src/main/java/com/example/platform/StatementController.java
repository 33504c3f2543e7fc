package com.example.platform;

import io.gpuaas.cost.books.PayerStatement;
import java.time.YearMonth;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

/** Serves each tenant its own statement. The gateway in front says who is asking. */
@RestController
class StatementController {
    private final Billing billing;

    StatementController(Billing billing) {
        this.billing = billing;
    }

    @GetMapping("/statements/{month}")
    ResponseEntity<PayerStatement> statement(@RequestHeader("X-Tenant") String tenant, @PathVariable YearMonth month) {
        // The empty name would get the time that has no team.
        return tenant.isBlank()
                ? ResponseEntity.badRequest().build()
                : ResponseEntity.of(billing.statement(tenant, month));
    }
}
