package io.gpuaas.metrics.exporter;

import io.gpuaas.metrics.dialect.Wildcards;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.util.Map;
import java.util.regex.Pattern;

/** Checks the names in a dialect, all of which end up in queries. */
final class Names {
    private static final Pattern DIALECT = Pattern.compile("[a-z][a-z0-9-]{0,39}");
    private static final Pattern LABEL = Pattern.compile("[a-zA-Z]\\w{0,252}");
    private static final Pattern METRIC = Pattern.compile("[a-zA-Z_:][\\w:]{0,252}");
    private static final Pattern RESOURCE = Pattern.compile("[\\w.-]{1,253}/[\\w.*?-]{1,63}");
    private static final Pattern NODE_LABEL = Pattern.compile("\\w[\\w./-]{0,316}");

    private Names() {}

    static String dialect(String name) {
        return checked(name, DIALECT, "name for a dialect; use small letters, digits and dashes");
    }

    static String label(String name) {
        return checked(name, LABEL, "Prometheus label name; use letters, digits and _");
    }

    static String metric(String name) {
        return checked(name, METRIC, "metric name; write it without labels, as in acme_busy_percent");
    }

    static String resource(String name) {
        return Wildcards.checked(checked(name, RESOURCE, "resource; write it as example.com/npu or gres/npu"));
    }

    static String nodeLabel(String name) {
        return checked(name, NODE_LABEL, "Kubernetes label; write it as example.com/product");
    }

    static void conditions(Map<String, String> where) {
        where.keySet().forEach(Names::label);
        where.values().forEach(Wildcards::checked);
    }

    static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new BadInputException(otherwise);
        }
    }

    private static String checked(String name, Pattern form, String what) {
        if (!form.matcher(name).matches()) {
            throw new BadInputException("'" + Texts.excerpt(name) + "' is no " + what);
        }
        return name;
    }
}
