package io.gpuaas.metrics.dialect;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;

/** Patterns in which {@code *} stands for any text and {@code ?} for one character. Letter case is ignored. */
public final class Wildcards {
    /** Matching backtracks at each star. */
    private static final int MAX_STARS = 4;

    private Wildcards() {}

    public static String checked(String pattern) {
        if (pattern.isEmpty()
                || pattern.length() > 253
                || pattern.chars().filter(c -> c == '*').count() > MAX_STARS) {
            throw new BadInputException("'" + Texts.excerpt(pattern) + "' must have 1 to 253 characters, and at most "
                    + MAX_STARS + " of *");
        }
        return pattern;
    }

    public static boolean matches(String pattern, String text) {
        return FilenameUtils.wildcardMatch(text, pattern, IOCase.INSENSITIVE);
    }

    public static boolean anyMatches(List<String> patterns, String text) {
        return patterns.stream().anyMatch(pattern -> matches(pattern, text));
    }

    /** A regular expression for Java and PromQL that matches any of the patterns, and never a tab. */
    public static String regex(List<String> patterns) {
        return patterns.stream()
                .map(it -> com.google.re2j.Pattern.quote(it)
                        .replace("\\*", "[^\t]*")
                        .replace("\\?", "[^\t]"))
                .collect(Collectors.joining("|", "(?i:", ")"));
    }

    /** Spells a pattern of Kubernetes names as kube-state-metrics spells those names. */
    public static String sanitized(String pattern) {
        return pattern.replace('.', '_').replace('/', '_').replace('-', '_');
    }

    /** The patterns are spelled as in Kubernetes, and the resource as in kube-state-metrics. */
    public static boolean namesResource(List<String> patterns, String resource) {
        return patterns.stream().anyMatch(it -> matches(sanitized(it), resource));
    }
}
