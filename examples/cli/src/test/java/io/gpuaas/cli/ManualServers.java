package io.gpuaas.cli;

import com.sun.net.httpserver.HttpServer;
import io.gpuaas.model.time.Window;
import io.gpuaas.testbed.PrometheusServer;
import io.gpuaas.testbed.Series;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;

/** The servers that stand in for the manual's example addresses, which must never be called. */
final class ManualServers implements AutoCloseable {
    private static final Window FILLED = Window.parse("2026-09-01", "2026-11-01");
    private static final int SCRAPE_SECONDS = 240;

    private final Path folder;
    private final HttpServer exporters;
    private PrometheusServer prometheus;

    ManualServers(Path folder) throws IOException {
        this.folder = folder;
        exporters = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        exporters.createContext("/", exchange -> {
            byte[] scrape = Files.readAllBytes(ManualFolder.SUPPLIES.resolve(
                    exchange.getRequestURI().getPath().substring(1)));
            exchange.sendResponseHeaders(200, scrape.length);
            try (OutputStream body = exchange.getResponseBody()) {
                body.write(scrape);
            }
        });
        exporters.start();
    }

    String standInFor(String url) {
        return switch (url) {
            case "http://localhost:9090",
                    "http://east:9090",
                    "https://prom.example.com",
                    "https://mimir.example.com/prometheus" -> prometheus().url();
            case "http://gpu-node:9400", "http://gpu-1:9400" -> exporter("node-1.prom");
            case "http://gpu-2:9400" -> exporter("node-2.prom");
            case "http://vllm-1:8000" -> exporter("vllm.prom");
            default -> throw new AssertionError(url + " has no stand-in in ManualServers");
        };
    }

    private String exporter(String scrape) {
        return "http://127.0.0.1:" + exporters.getAddress().getPort() + "/" + scrape;
    }

    /** It starts on first use, so that without Prometheus only the blocks that need it skip. */
    private PrometheusServer prometheus() {
        if (prometheus == null) {
            try {
                prometheus = PrometheusServer.start(folder);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException(e);
            }
            prometheus.write(fleet());
        }
        return prometheus;
    }

    /** Three cards: one serves a model under a rising load, one trains, and one is parked. */
    private static List<Series> fleet() {
        List<Series> all = new ArrayList<>(List.of(
                card("GPU-1", 0.25, "namespace=vision,pod=model-0,team=ads"),
                card("GPU-2", 0.8, "namespace=search,pod=pretrain-0,team=search,exported_job=pretrain"),
                card("GPU-3", 0, "namespace=dev,pod=notebook,team=dev")));
        String engine = "namespace=vision,pod=model-0,instance=model-0:8000,model_name=chat";
        all.add(series("vllm:generation_tokens_total", engine, scrape -> 1000.0 * scrape));
        for (String latency : List.of("time_to_first_token", "request_time_per_output_token")) {
            for (String bound : List.of("0.025", "+Inf")) {
                all.add(series(
                        "vllm:" + latency + "_seconds_bucket",
                        engine + ",le=" + bound,
                        scrape -> 1.0 * scrape * scrape));
            }
        }
        return all;
    }

    private static Series card(String id, double activity, String holder) {
        return series(
                "DCGM_FI_PROF_SM_ACTIVE",
                "modelName=NVIDIA H100 80GB HBM3,Hostname=node-7,UUID=" + id + "," + holder,
                scrape -> activity);
    }

    private static Series series(String metric, String pairs, IntToDoubleFunction value) {
        Map<String, String> labels = new HashMap<>(Map.of("__name__", metric, "cluster", "prod"));
        for (String pair : pairs.split(",", -1)) {
            labels.put(pair.substring(0, pair.indexOf('=')), pair.substring(pair.indexOf('=') + 1));
        }
        Series series = new Series(labels);
        // From a few hours early, since some examples begin their month in Berlin.
        for (Instant time = FILLED.start().minusSeconds(3 * 3600);
                !time.isAfter(FILLED.end());
                time = time.plusSeconds(SCRAPE_SECONDS)) {
            series.add(time.toEpochMilli(), Double.doubleToLongBits(value.applyAsDouble(series.size())));
        }
        return series;
    }

    @Override
    public void close() {
        exporters.stop(0);
        if (prometheus != null) {
            prometheus.close();
        }
    }
}
