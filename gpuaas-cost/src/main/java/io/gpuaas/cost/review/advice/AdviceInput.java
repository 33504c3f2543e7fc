package io.gpuaas.cost.review.advice;

import io.gpuaas.allocation.cause.rules.Diagnosis;
import io.gpuaas.allocation.cause.rules.Thresholds;
import io.gpuaas.allocation.ledger.Ledger;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.allocation.queue.QueueSet;
import io.gpuaas.allocation.queue.WorkloadHistory;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.review.explanation.CauseBreakdown;
import io.gpuaas.metrics.exporter.Dialects;
import java.util.Optional;

/** What the advisers work from. The history and the queues are needed only for advice on quota. */
public record AdviceInput(
        Ledger ledger,
        Usage usage,
        RateCard rates,
        Diagnosis diagnosis,
        Thresholds thresholds,
        Optional<WorkloadHistory> history,
        Optional<QueueSet> queues,
        CauseBreakdown causes,
        Dialects dialects) {}
