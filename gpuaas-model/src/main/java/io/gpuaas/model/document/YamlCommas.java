package io.gpuaas.model.document;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Rejects a number that YAML has split in two. Between brackets or braces a comma ends a value, so {@code [1,5]} is two
 * items, and <code>{cpu: 1,5}</code> is 1 and a key with no value.
 */
public final class YamlCommas {
    private static final int MAX_DIGITS = 40;
    private static final Pattern LAST_DIGITS = Pattern.compile("[\\d.]{0," + MAX_DIGITS + "}\\d$");
    private static final Pattern FIRST_DIGITS = Pattern.compile("\\d[\\d.]{0," + MAX_DIGITS + "}");

    /** Neither 1.5,2.5 nor 8000,7000 is how anyone writes one number. */
    private static final Pattern TWO_NUMBERS = Pattern.compile(".*\\..*,.*\\..*|[1-9]\\d{3,},[1-9]\\d{3,}");

    private record Scalar(String text, JsonLocation start, JsonLocation end) {
        boolean isQuoted() {
            return end.getColumnNr() - start.getColumnNr() == text.codePointCount(0, text.length()) + 2;
        }

        boolean followsAComma(Scalar before) {
            return start.getLineNr() == before.end.getLineNr() && start.getColumnNr() == before.end.getColumnNr() + 1;
        }
    }

    private @Nullable Scalar lastValue;

    /** A split number that ends in a key. It is fine if a value follows, as in <code>{101: 1,102: 3}</code>. */
    private @Nullable String cutAtKey;

    /** Call this at each token of a YAML parser. It returns the error at that token, if any. */
    public Optional<String> faultAt(JsonParser parser) throws IOException {
        JsonToken token = parser.currentToken();
        Scalar before = lastValue;
        String key = cutAtKey;
        lastValue = null;
        cutAtKey = null;
        if (token == null || token.isStructStart() || token.isStructEnd()) {
            return Optional.empty();
        }
        if (token == JsonToken.VALUE_NULL || parser.getText().isEmpty()) {
            return Optional.ofNullable(key).map(YamlCommas::fault);
        }
        Scalar scalar = new Scalar(parser.getText(), parser.currentTokenLocation(), parser.currentLocation());
        Optional<String> number = before == null ? Optional.empty() : joined(before, scalar);
        if (token == JsonToken.FIELD_NAME) {
            cutAtKey = number.orElse(null);
            return Optional.empty();
        }
        lastValue = scalar;
        return number.filter(it -> !TWO_NUMBERS.matcher(it).matches()).map(YamlCommas::fault);
    }

    private static Optional<String> joined(Scalar first, Scalar second) {
        if (!second.followsAComma(first) || first.isQuoted() || second.isQuoted()) {
            return Optional.empty();
        }
        Matcher whole = LAST_DIGITS.matcher(first.text());
        Matcher fraction = FIRST_DIGITS.matcher(second.text());
        return fraction.lookingAt() && whole.find(Math.max(0, first.text().length() - MAX_DIGITS))
                ? Optional.of(whole.group() + "," + fraction.group())
                : Optional.empty();
    }

    private static String fault(String number) {
        return number
                + " would be read as two values, since a comma ends a value between brackets or braces. Write a number"
                + " with a decimal point and no mark between thousands, put a text in quotes, or put a space after the"
                + " comma if two values are meant";
    }
}
