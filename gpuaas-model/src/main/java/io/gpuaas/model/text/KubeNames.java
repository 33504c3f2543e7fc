package io.gpuaas.model.text;

import io.gpuaas.model.finding.BadInputException;
import java.util.stream.Stream;

/** The names that Kubernetes takes. */
public final class KubeNames {
    public static final String DNS_LABEL = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";
    public static final String LABEL_WORD = "[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?";

    private KubeNames() {}

    public static boolean isDnsLabel(String name) {
        return name.matches(DNS_LABEL);
    }

    public static boolean isLabelValue(String value) {
        return value.matches(LABEL_WORD);
    }

    /** The login that goes on a pod's label. Backstage puts {@code user:default/} in front of it. */
    public static String loginOf(String user) {
        return user.replaceFirst("^user:default/", "");
    }

    public static String dnsLabel(String name) {
        return require(isDnsLabel(name), name, "lower-case letters, digits and inner dashes");
    }

    /** An object's name that is also the value of a label. */
    public static String objectName(String name) {
        boolean isValid = isLabelValue(name) && Stream.of(name.split("\\.", -1)).allMatch(KubeNames::isDnsLabel);
        return require(isValid, name, "lower-case letters, digits, and inner dashes and dots");
    }

    public static String labelValue(String value) {
        return require(isLabelValue(value), value, "letters, digits, and inner dashes, underscores and dots");
    }

    private static String require(boolean isValid, String name, String characters) {
        if (!isValid) {
            throw new BadInputException("'" + Texts.excerpt(name) + "' must be 1 to 63 " + characters);
        }
        return name;
    }
}
