package io.gpuaas.cost.request;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.internal.Texts;
import java.util.stream.Stream;

/** The names that Kubernetes takes. */
final class Names {
    private Names() {}

    static boolean isDnsLabel(String name) {
        return name.matches("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");
    }

    static boolean isLabelValue(String value) {
        return value.matches("[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?");
    }

    static String dnsLabel(String name) {
        if (!isDnsLabel(name)) {
            throw new BadInputException(
                    "'" + Texts.excerpt(name) + "' must be 1 to 63 lower-case letters, digits and inner dashes");
        }
        return name;
    }

    /** An object's name that is also the value of a label. */
    static String objectName(String name) {
        if (!isLabelValue(name) || !Stream.of(name.split("\\.", -1)).allMatch(Names::isDnsLabel)) {
            throw new BadInputException("'" + Texts.excerpt(name)
                    + "' must be 1 to 63 lower-case letters, digits, and inner dashes and dots");
        }
        return name;
    }

    static String labelValue(String value) {
        if (!isLabelValue(value)) {
            throw new BadInputException("'" + Texts.excerpt(value)
                    + "' must be 1 to 63 letters, digits, and inner dashes, underscores and dots");
        }
        return value;
    }
}
