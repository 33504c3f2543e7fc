package io.gpuaas.adapter.jdbc;

import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.finding.SourceException;
import io.gpuaas.model.text.Texts;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** How to connect, and how to speak of the database in a message. */
record Database(Connector connector, String name, List<String> secrets) {
    interface Connector {
        Connection connect() throws SQLException;
    }

    SourceException failure(String what, SQLException cause) {
        SQLException root = Objects.requireNonNullElse(cause.getNextException(), cause);
        String text = String.valueOf(root.getMessage());
        String advice = switch (String.valueOf(root.getSQLState())) {
            case "3F000" -> " Create the schema that the connection names.";
            case "42501" -> " Grant that to the user. The first write needs CREATE on the schema.";
            case "55P03" -> " Another writer holds the lock. Try again, or end its session.";
            default -> "";
        };
        String message = what + " " + name + " failed: "
                + Texts.excerpt(SafeText.hide(secrets, text).lines().findFirst().orElse(""))
                        .replaceFirst("\\.$", "") + "." + advice;
        boolean showsSecret = Stream.<Throwable>iterate(cause, Objects::nonNull, Throwable::getCause)
                .anyMatch(it -> secrets.stream().anyMatch(String.valueOf(it.getMessage())::contains));
        return showsSecret ? new SourceException(message) : new SourceException(message, cause);
    }

    @Override
    public String toString() {
        return name;
    }
}
