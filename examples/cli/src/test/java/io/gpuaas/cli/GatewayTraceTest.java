package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuaas.allocation.limit.Limits;
import io.gpuaas.allocation.limit.Permit;
import io.gpuaas.allocation.limit.TenantLimiter;
import io.gpuaas.allocation.limit.TenantLimits;
import io.gpuaas.allocation.limit.UsageRecord;
import io.gpuaas.allocation.meter.AccessLog;
import io.gpuaas.allocation.meter.Meter;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.token.TokenStatement;
import io.gpuaas.model.quantity.Tokens;
import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Replays an hour of Azure's real conversation requests through a limiter, on a test clock. */
class GatewayTraceTest {
    private static final long REQUESTS = 250;
    private static final long TOKENS = 350_000;
    private static final long MAX_OUTPUT = 1000;

    @TempDir
    Path folder;

    /** The most by which any interval's sum exceeds the even refill, times 60,000. Each pair is a time and an amount. */
    private static long worstBurst(List<long[]> admitted, long perMinute) {
        long worst = 0;
        long burst = 0;
        long last = 0;
        for (long[] it : admitted) {
            burst = Math.max(0, burst - Math.min(it[0] - last, 3_600_000) * perMinute) + 60_000 * it[1];
            last = it[0];
            worst = Math.max(worst, burst);
        }
        return worst;
    }

    @Test
    void noIntervalExceedsTheBoundAndWhatIsSettledIsBilled() throws IOException {
        AtomicLong now = new AtomicLong();
        List<UsageRecord> records = new ArrayList<>();
        TenantLimiter limiter = TenantLimiter.builder(
                        TenantLimits.of(Limits.none().withRequestsPerMinute(REQUESTS))
                                .with("by \"tokens\"", Limits.none().withTokensPerMinute(TOKENS)),
                        ((InstantSource) () -> Instant.ofEpochMilli(now.get())).withZone(ZoneOffset.UTC))
                .onSettled(records::add)
                .build();
        Map<String, List<long[]>> admitted =
                Map.of("by requests", new ArrayList<>(), "by \"tokens\"", new ArrayList<>());
        PriorityQueue<Map.Entry<Long, Runnable>> responses = new PriorityQueue<>(Map.Entry.comparingByKey());
        Map<String, Long> output = new HashMap<>();
        for (String line : Files.readAllLines(Needs.shared("traces/AzureLLMInferenceTrace_conv.csv")).stream()
                .skip(1)
                .toList()) {
            String[] cells = line.split(",", -1);
            long time = Instant.parse(cells[0].replace(' ', 'T') + "Z").toEpochMilli();
            while (!responses.isEmpty() && responses.peek().getKey() <= time) {
                now.set(responses.peek().getKey());
                responses.remove().getValue().run();
            }
            now.set(time);
            Tokens used = Tokens.of(Long.parseLong(cells[1]), Long.parseLong(cells[2]));
            admitted.forEach((tenant, own) -> {
                Permit permit = limiter.acquire(tenant, used.input() + MAX_OUTPUT);
                if (permit.isGranted()) {
                    // At 25 tokens a second, so that many reservations are open at once.
                    responses.add(Map.entry(time + 40 * used.output(), () -> permit.settle("conv", used)));
                    own.add(new long[] {now.get(), tenant.contains("tokens") ? used.input() + used.output() : 1});
                    output.merge(tenant, used.output(), Long::sum);
                }
            });
        }

        responses.forEach(it -> it.getValue().run());

        // The lower ends show that the limits did bind, and were not stricter than they say.
        assertThat(worstBurst(admitted.get("by requests"), REQUESTS))
                .isBetween(60_000 * (REQUESTS - 1), 60_000 * REQUESTS);
        assertThat(worstBurst(admitted.get("by \"tokens\""), TOKENS))
                .isBetween(60_000 * TOKENS * 3 / 4, 60_000 * TOKENS);
        assertThat(admitted.values()).allSatisfy(own -> assertThat(own).hasSizeBetween(10_000, 19_365));

        Path log = Files.write(
                folder.resolve("usage.jsonl"),
                records.stream().map(UsageRecord::toJson).toList());
        TokenStatement bill = TokenStatement.of(
                Meter.standard().read(AccessLog.of(log), Window.month("2023-11")), RateCard.flat("USD 1"));
        output.forEach((tenant, tokens) ->
                assertThat(bill.tenant(tenant, "conv").tokens().output()).isEqualTo(tokens));
    }
}
