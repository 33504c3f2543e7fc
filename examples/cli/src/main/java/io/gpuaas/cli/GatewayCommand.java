package io.gpuaas.cli;

import io.gpuaas.adapter.gitops.GatewayPolicies;
import io.gpuaas.allocation.limit.TenantLimits;
import io.gpuaas.cost.request.Catalog;
import io.gpuaas.model.finding.BadInputException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "gateway",
        description = "Prints API-key authentication and tenant limits as Envoy Gateway policies.",
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class GatewayCommand implements Runnable {
    @Spec
    CommandSpec spec;

    @Option(
            names = "--catalog",
            required = true,
            paramLabel = "FILE",
            description = "A catalog with limits or tenants.")
    Path catalog;

    @Option(names = "--namespace", required = true, paramLabel = "NAME", description = "The route's.")
    String namespace;

    @Option(
            names = "--route",
            required = true,
            paramLabel = "NAME",
            description = "The HTTPRoute. The keys are in the Secret NAME-keys.")
    String route;

    @Override
    public void run() {
        TenantLimits limits = Catalog.read(catalog)
                .tenantLimits()
                .orElseThrow(() -> new BadInputException(catalog + ": it has no limits, and no tenants."));
        GatewayPolicies policies = GatewayPolicies.of(limits, namespace, route);
        Format.print(spec, policies.toYaml());
        Format.printFindings(spec, policies.findings());
    }
}
