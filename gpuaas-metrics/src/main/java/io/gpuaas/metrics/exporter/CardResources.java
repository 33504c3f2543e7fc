package io.gpuaas.metrics.exporter;

import io.gpuaas.metrics.dialect.Wildcards;
import io.gpuaas.model.value.Internal;
import java.util.regex.Pattern;

/** The Kubernetes resources of which one unit is a whole accelerator, of any make that we know. */
@Internal
public final class CardResources {
    private CardResources() {}

    /** Takes a name as Kubernetes spells it. */
    public static boolean includes(String resource) {
        return resource.endsWith("/gpu")
                || (resource.contains("/") && OtherMakes.NAMES.matcher(resource).matches());
    }

    /** A class of its own, so that the dialects are read only for such a resource. */
    private static final class OtherMakes {
        static final Pattern NAMES =
                Pattern.compile(Wildcards.regex(Dialects.standard().cardResources()));
    }
}
