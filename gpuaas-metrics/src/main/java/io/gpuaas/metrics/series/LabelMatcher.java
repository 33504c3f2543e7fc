package io.gpuaas.metrics.series;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.value.Internal;
import java.util.Collection;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.immutables.value.Value;

/** One condition on a label, as in PromQL. A missing label counts as an empty one. */
@Value.Immutable
public abstract class LabelMatcher {
    private static final String NAME = "[a-zA-Z_][a-zA-Z0-9_]*";
    private static final Pattern VALID_NAME = Pattern.compile(NAME);
    private static final String SPECIAL = "\\.+*?()|[]{}^$";
    private static final Pattern TYPED = Pattern.compile("(" + NAME + ") *(=~|!~|!=|=) *(.*)", Pattern.DOTALL);

    LabelMatcher() {}

    /** How the label is compared. A regular expression is in RE2 syntax, and must match the whole value. */
    public enum Operator {
        /** PromQL's {@code =}. */
        EQUAL("="),
        /** PromQL's {@code !=}. */
        NOT_EQUAL("!="),
        /** PromQL's {@code =~}. */
        MATCHES("=~"),
        /** PromQL's {@code !~}. */
        NOT_MATCHES("!~");

        private final String symbol;

        Operator(String symbol) {
            this.symbol = symbol;
        }

        @Override
        public String toString() {
            return symbol;
        }
    }

    /** Takes an unquoted value. It rejects an invalid label name or regular expression. */
    public static LabelMatcher of(String name, Operator operator, String value) {
        LabelMatcher matcher = unchecked(name, operator, value);
        if (operator == Operator.MATCHES || operator == Operator.NOT_MATCHES) {
            RegexLimits.require(value);
            // Compiled now, so that a mistyped expression is reported as bad input and not as a server failure.
            Predicate<String> unused = matcher.regex();
        }
        return matcher;
    }

    private static LabelMatcher unchecked(String name, Operator operator, String value) {
        if (!VALID_NAME.matcher(name).matches()) {
            throw new BadInputException("'" + Texts.excerpt(name) + "' is no Prometheus label name");
        }
        return ImmutableLabelMatcher.builder()
                .name(name)
                .operator(operator)
                .value(value)
                .build();
    }

    /** Matches any of these values, each taken literally. */
    @Internal
    public static LabelMatcher anyOf(String name, Collection<String> values) {
        return unchecked(name, Operator.MATCHES, alternatives(values));
    }

    /** Matches all but these values, each taken literally. */
    @Internal
    public static LabelMatcher noneOf(String name, Collection<String> values) {
        return unchecked(name, Operator.NOT_MATCHES, alternatives(values));
    }

    /** Reads one matcher, such as {@code cluster=prod} or {@code cluster=~"eu-.*"}. The quotes are optional. */
    public static LabelMatcher parse(String text) {
        Matcher fields = TYPED.matcher(text.strip().replaceFirst("(?s)^\\{(.*)}$", "$1"));
        if (fields.matches()) {
            for (Operator operator : Operator.values()) {
                if (operator.symbol.equals(fields.group(2))) {
                    return of(fields.group(1), operator, unquote(fields.group(3)));
                }
            }
        }
        throw new BadInputException(
                "'" + Texts.excerpt(text) + "' is no label matcher; write it as cluster=prod, or with !=, =~ or !~");
    }

    private static String unquote(String text) {
        char quote = text.isEmpty() ? ' ' : text.charAt(0);
        if (quote != '"' && quote != '\'') {
            return text;
        }
        StringBuilder value = new StringBuilder();
        int at = 1;
        while (at < text.length() - 1 && text.charAt(at) != quote) {
            char next = text.charAt(at + 1);
            if (text.charAt(at) == '\\' && (next == quote || next == '\\')) {
                at++;
            }
            value.append(text.charAt(at++));
        }
        if (at != text.length() - 1 || text.charAt(at) != quote) {
            throw new BadInputException(Texts.excerpt(text) + " is not one quoted value; give each matcher by itself");
        }
        return value.toString();
    }

    private static String alternatives(Collection<String> values) {
        StringBuilder regex = new StringBuilder();
        for (String value : values) {
            int plain = 0;
            for (int i = 0; i < value.length(); i++) {
                char c = value.charAt(i);
                if ((c < 'a' || c > 'z') && (c < '0' || c > '9') && SPECIAL.indexOf(c) >= 0) {
                    regex.append(value, plain, i).append('\\');
                    plain = i;
                }
            }
            regex.append(plain == 0 ? value : value.substring(plain));
            regex.append('|');
        }
        return regex.substring(0, Math.max(0, regex.length() - 1));
    }

    /** The label that is tested. */
    public abstract String name();

    /** How the label is compared with the {@link #value}. */
    public abstract Operator operator();

    /** The text or the regular expression, with no quotes. */
    public abstract String value();

    /** Returns the matcher that selects all other series. */
    @Internal
    public LabelMatcher negated() {
        return unchecked(
                name(),
                switch (operator()) {
                    case EQUAL -> Operator.NOT_EQUAL;
                    case NOT_EQUAL -> Operator.EQUAL;
                    case MATCHES -> Operator.NOT_MATCHES;
                    case NOT_MATCHES -> Operator.MATCHES;
                },
                value());
    }

    /** Whether a series with these labels is selected. */
    public boolean accepts(Labels series) {
        String labelValue = series.getOrEmpty(name());
        boolean isRegex = operator() == Operator.MATCHES || operator() == Operator.NOT_MATCHES;
        boolean fits = isRegex ? regex().test(labelValue) : value().equals(labelValue);
        return fits == (operator() == Operator.EQUAL || operator() == Operator.MATCHES);
    }

    @Value.Lazy
    Predicate<String> regex() {
        try {
            return com.google.re2j.Pattern.compile(value(), com.google.re2j.Pattern.DOTALL)::matches;
        } catch (com.google.re2j.PatternSyntaxException e) {
            throw new BadInputException(
                    Texts.excerpt(toString()) + " is no regular expression that Prometheus takes: "
                            + e.getDescription(),
                    e);
        }
    }

    /** Returns the matcher as PromQL, with its value quoted so that it stays text. */
    @Override
    public String toString() {
        return name() + operator() + Texts.quoted(value());
    }

    /** Returns the same condition on another label. */
    @Internal
    public LabelMatcher on(String label) {
        return unchecked(label, operator(), value());
    }
}
