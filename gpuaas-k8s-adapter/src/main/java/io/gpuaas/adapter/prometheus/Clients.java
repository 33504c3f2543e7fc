package io.gpuaas.adapter.prometheus;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.internal.SmallFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Makes the HTTP client for a caller who brings none. */
final class Clients {
    private static final Duration LONGEST_CONNECT = Duration.ofSeconds(10);
    private static final int MOST_MEBIBYTES = 4;

    private Clients() {}

    /** The client follows no redirect, so credentials go to no other host. */
    static HttpClient create(Address address, @Nullable SSLContext trust, Duration timeout) {
        HttpClient.Builder client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(Collections.min(List.of(timeout, LONGEST_CONNECT)));
        if (trust != null) {
            client.sslContext(trust);
        } else if (!address.isSecure()) {
            client.sslContext(new NoTls()).sslParameters(new SSLParameters());
        }
        return client.build();
    }

    /** Spares a plain HTTP client the JVM's TLS set-up, which is a tenth of the time that a month's bill takes. */
    private static final class NoTls extends SSLContext {
        NoTls() {
            super(null, null, "none");
        }
    }

    static SSLContext trusting(Path file) {
        try {
            Collection<? extends Certificate> certificates = CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(SmallFiles.read(file, MOST_MEBIBYTES)));
            if (certificates.isEmpty()) {
                throw new CertificateException("it is empty");
            }
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate : certificates) {
                store.setCertificateEntry("ca-" + store.size(), certificate);
            }
            TrustManagerFactory managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            managers.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, managers.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException | IOException e) {
            throw new BadInputException(file + ": it is no PEM file of certificates: " + e.getMessage(), e);
        }
    }
}
