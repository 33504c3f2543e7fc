package io.gpuaas.cli;

import io.gpuaas.adapter.prometheus.AwsSigV4;
import io.gpuaas.adapter.prometheus.RequestSigner;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;

/** A class of its own, so that only --sigv4 loads the AWS SDK. */
final class AwsSigning {
    private AwsSigning() {}

    static RequestSigner of(String region) {
        return AwsSigV4.of(region.strip(), DefaultCredentialsProvider.builder().build());
    }
}
