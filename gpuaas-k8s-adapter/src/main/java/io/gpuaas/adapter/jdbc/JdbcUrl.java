package io.gpuaas.adapter.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.model.finding.BadInputException;
import java.net.URLDecoder;
import java.sql.DriverManager;
import java.util.List;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes the parameters off a URL, because the driver logs and quotes any URL that it cannot read. */
final class JdbcUrl {
    private static final String HOST = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::\\d{1,5})?";
    private static final Pattern URL = Pattern.compile(
            "(jdbc:postgresql:(?://" + HOST + "(?:," + HOST + "){0,15}/)?[\\w%.$-]*)(?:\\?(.*))?", Pattern.DOTALL);

    private JdbcUrl() {}

    static Database parse(String url) {
        Matcher parts = URL.matcher(url.strip());
        if (!parts.matches()) {
            throw wrong();
        }
        Properties parameters = new Properties();
        for (String pair : parts.group(2) == null
                ? List.<String>of()
                : List.of(parts.group(2).split("&", -1))) {
            int equals = pair.indexOf('=');
            if (!pair.isEmpty()) {
                parameters.setProperty(
                        equals < 0 ? pair : pair.substring(0, equals),
                        equals < 0 ? "" : decoded(pair.substring(equals + 1)));
            }
        }
        List<String> secrets = parameters.stringPropertyNames().stream()
                .filter(name -> name.matches("(?i).*(password|pwd|secret|token).*"))
                .map(parameters::getProperty)
                .filter(it -> !it.isEmpty())
                .toList();
        String server = parts.group(1);
        String schema = parameters.getProperty("currentSchema", "");
        return new Database(
                () -> DriverManager.getConnection(server, parameters),
                server + (schema.matches("\\w+") ? " (schema " + schema + ")" : ""),
                secrets);
    }

    private static String decoded(String value) {
        try {
            return URLDecoder.decode(value, UTF_8);
        } catch (IllegalArgumentException quotesTheValue) {
            throw wrong();
        }
    }

    private static BadInputException wrong() {
        return new BadInputException(
                "Write the database's URL as jdbc:postgresql://HOST:PORT/NAME?user=USER&password=SECRET, with %, & and + in a value as %25, %26 and %2B.");
    }
}
