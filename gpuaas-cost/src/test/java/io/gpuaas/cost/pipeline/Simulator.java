package io.gpuaas.cost.pipeline;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.stream.IntStream;

/** Queues in a row, each first come first served, with random arrivals. It writes the spans that tracing would give. */
final class Simulator {
    private static final long EPOCH_NANOS = 1_790_000_000_000_000_000L;

    /** Where a station's wait shows. */
    enum Wait {
        BEFORE_SPAN,
        IN_SPAN,
        REPORTED
    }

    record Station(String span, int servers, double meanSeconds, Wait waits) {}

    private final List<Station> stations;
    private final double[][] arrived;
    private final double[][] started;
    private final double[][] ended;
    private final int requests;

    Simulator(long seed, int requests, double perSecond, List<Station> stations) {
        this.stations = stations;
        this.requests = requests;
        arrived = new double[stations.size()][];
        started = new double[stations.size()][requests];
        ended = new double[stations.size()][requests];
        Random random = new Random(seed);
        double[] arrivals = new double[requests];
        for (int i = 1; i < requests; i++) {
            arrivals[i] = arrivals[i - 1] - Math.log(1 - random.nextDouble()) / perSecond;
        }
        for (int at = 0; at < stations.size(); at++) {
            arrived[at] = at == 0 ? arrivals : ended[at - 1];
            serve(at, random);
        }
    }

    private void serve(int at, Random random) {
        Station station = stations.get(at);
        double[] work = random.doubles(requests, 0.5, 1.5).toArray();
        PriorityQueue<Double> free = new PriorityQueue<>(Collections.nCopies(station.servers(), 0.0));
        IntStream.range(0, requests)
                .boxed()
                .sorted(Comparator.comparingDouble(i -> arrived[at][i]))
                .forEach(i -> {
                    started[at][i] = Math.max(arrived[at][i], free.remove());
                    ended[at][i] = started[at][i] + work[i] * station.meanSeconds();
                    free.add(ended[at][i]);
                });
    }

    double throughput() {
        return requests / Arrays.stream(ended[stations.size() - 1]).max().orElseThrow();
    }

    double meanWait(int at) {
        return IntStream.range(0, requests)
                .mapToDouble(i -> started[at][i] - arrived[at][i])
                .average()
                .orElseThrow();
    }

    /** A random share of the traces, in no order, each under a span named ChatCompletion. */
    List<String> lines(double share) {
        Random random = new Random(7);
        List<String> lines = new ArrayList<>();
        for (int i = 0; i < requests; i++) {
            if (random.nextDouble() < share) {
                lines.add(line(span(
                        i + 1,
                        1,
                        0,
                        "ChatCompletion",
                        arrived[0][i] - 0.001,
                        ended[stations.size() - 1][i] + 0.001,
                        "")));
                for (int at = 0; at < stations.size(); at++) {
                    Wait waits = stations.get(at).waits();
                    lines.add(line(span(
                            i + 1,
                            at + 2,
                            1,
                            stations.get(at).span(),
                            waits == Wait.BEFORE_SPAN ? started[at][i] : arrived[at][i],
                            ended[at][i],
                            waits == Wait.REPORTED ? queued(started[at][i] - arrived[at][i]) : "")));
                }
            }
        }
        Collections.shuffle(lines, random);
        return lines;
    }

    static String queued(double seconds) {
        return ",\"attributes\":[{\"key\":\"gen_ai.latency.time_in_queue\",\"value\":{\"doubleValue\":" + seconds
                + "}}]";
    }

    static String span(long trace, long id, long parent, String name, double start, double end, String more) {
        HexFormat hex = HexFormat.of();
        return "{\"traceId\":\"" + hex.toHexDigits(10L) + hex.toHexDigits(trace) + "\",\"spanId\":\""
                + hex.toHexDigits(id)
                + "\",\"parentSpanId\":\"" + (parent == 0 ? "" : hex.toHexDigits(parent)) + "\",\"name\":\"" + name
                + "\",\"startTimeUnixNano\":\"" + (EPOCH_NANOS + Math.round(start * 1e9))
                + "\",\"endTimeUnixNano\":\"" + (EPOCH_NANOS + Math.round(end * 1e9)) + "\"" + more + "}";
    }

    static String line(String... spans) {
        return "{\"resourceSpans\":[{\"scopeSpans\":[{\"spans\":[" + String.join(",", spans) + "]}]}]}";
    }
}
