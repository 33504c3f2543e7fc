package io.gpuaas.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuaas.testbed.Needs;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** What one command printed, and how it ended. */
record Run(int exitCode, String out, String err) {
    /** Runs the command line in this JVM. The words are parted by spaces. */
    static Run of(String words) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String[] args = words.isEmpty() ? new String[0] : words.split(" ", -1);
        return new Run(
                Main.run(args, new PrintWriter(out, true), new PrintWriter(err, true)), out.toString(), err.toString());
    }

    /** Runs a program in the project's top folder. */
    static Run ofProcess(Map<String, String> environment, String input, String... command)
            throws IOException, InterruptedException {
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(Needs.root().toFile());
        builder.environment().putAll(environment);
        Process process = builder.start();
        try (OutputStream in = process.getOutputStream()) {
            in.write(input.getBytes(UTF_8));
        }
        FutureTask<byte[]> err = new FutureTask<>(process.getErrorStream()::readAllBytes);
        new Thread(err).start();
        String out = new String(process.getInputStream().readAllBytes(), UTF_8);
        try {
            return new Run(process.waitFor(), out, new String(err.get(), UTF_8));
        } catch (ExecutionException e) {
            throw new IOException(e);
        }
    }

    JsonNode json() throws IOException {
        return new ObjectMapper()
                .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .readTree(out);
    }

    void assertFailed(int expectedCode, String... message) {
        assertThat(err).contains(message).doesNotContain("\tat ", "Exception");
        assertThat(exitCode).isEqualTo(expectedCode);
        assertThat(out).isEmpty();
    }
}
