package io.gpuaas.testbed;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A real VictoriaMetrics: a store with no remote read. */
public final class VictoriaMetricsServer extends LocalStore {
    private VictoriaMetricsServer(Path folder, String url, List<String> command)
            throws IOException, InterruptedException {
        super(folder, url, command);
    }

    public static VictoriaMetricsServer start(Path folder, String... flags) throws IOException, InterruptedException {
        String address = "127.0.0.1:" + freePort();
        List<String> command = new ArrayList<>(List.of(
                Needs.program("victoria-metrics").toString(),
                "-storageDataPath=" + folder.resolve("data"),
                "-retentionPeriod=240",
                "-httpListenAddr=" + address));
        command.addAll(List.of(flags));
        return new VictoriaMetricsServer(folder, "http://" + address, command);
    }

    /** Makes all that was written visible to queries. */
    public void flush() {
        get("/internal/force_flush");
    }
}
