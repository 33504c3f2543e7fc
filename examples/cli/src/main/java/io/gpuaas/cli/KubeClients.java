package io.gpuaas.cli;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.gpuaas.model.finding.BadInputException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Finds the API server as kubectl does. */
final class KubeClients {
    private KubeClients() {}

    static KubernetesClient of(@Nullable Path kubeconfig) {
        if (kubeconfig != null && !Files.isReadable(kubeconfig)) {
            throw new BadInputException(kubeconfig + ": there is no such file, or it cannot be read");
        }
        try {
            Config config =
                    kubeconfig == null ? Config.autoConfigure(null) : Config.fromKubeconfig(kubeconfig.toFile());
            // The client would otherwise try a default address.
            if (config.getCurrentContext() == null
                    && (kubeconfig != null || System.getenv("KUBERNETES_SERVICE_HOST") == null)) {
                throw new BadInputException(
                        "No cluster is set: give --kubeconfig a file with a current-context, or run in a pod.");
            }
            // Over HTTP/2 the JDK's client reports a refused token as a closed connection.
            config.setHttp2Disable(true);
            return new KubernetesClientBuilder().withConfig(config).build();
        } catch (BadInputException e) {
            throw e;
        } catch (RuntimeException e) {
            // The parser's own message may quote a token.
            throw new BadInputException(
                    (kubeconfig == null ? "The kubeconfig" : kubeconfig.toString())
                            + " cannot be used; check it with kubectl config view.",
                    e);
        }
    }
}
