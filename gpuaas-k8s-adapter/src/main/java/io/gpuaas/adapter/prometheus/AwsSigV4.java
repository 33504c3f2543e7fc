package io.gpuaas.adapter.prometheus;

import io.gpuaas.metrics.stream.Futures;
import io.gpuaas.model.finding.BadInputException;
import java.io.ByteArrayInputStream;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.IdentityProvider;

/** Signs requests to Amazon Managed Service for Prometheus. It needs {@code software.amazon.awssdk:http-auth-aws}, which is optional. */
public final class AwsSigV4 implements RequestSigner {
    private final AwsV4HttpSigner signer = AwsV4HttpSigner.create();
    private final String region;
    private final IdentityProvider<? extends AwsCredentialsIdentity> credentials;

    private AwsSigV4(String region, IdentityProvider<? extends AwsCredentialsIdentity> credentials) {
        this.region = region;
        this.credentials = credentials;
    }

    /** Takes a region such as {@code eu-west-1}, and any of the SDK's credentials providers. */
    public static AwsSigV4 of(String region, IdentityProvider<? extends AwsCredentialsIdentity> credentials) {
        if (!region.matches("[a-z0-9-]{1,40}")) {
            throw new BadInputException("Write the AWS region as eu-west-1");
        }
        return new AwsSigV4(region, credentials);
    }

    @Override
    public Map<String, String> sign(String method, URI uri, byte[] body) {
        AwsCredentialsIdentity identity = Futures.await(credentials.resolveIdentity());
        SdkHttpRequest signed = signer.sign(request -> request.identity(identity)
                        .request(SdkHttpRequest.builder()
                                .method(SdkHttpMethod.fromValue(method))
                                .uri(uri)
                                .build())
                        .payload(() -> new ByteArrayInputStream(body))
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "aps")
                        .putProperty(AwsV4HttpSigner.REGION_NAME, region))
                .request();
        Map<String, String> headers = new HashMap<>();
        signed.forEachHeader((name, values) -> {
            if (!name.equalsIgnoreCase("Host")) {
                headers.put(name, String.join(",", values));
            }
        });
        return headers;
    }
}
