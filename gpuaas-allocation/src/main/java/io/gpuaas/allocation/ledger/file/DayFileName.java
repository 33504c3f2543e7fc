package io.gpuaas.allocation.ledger.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.net.URLDecoder;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The name of a saved day: {@code 2026-09-01.ledger}, or {@code 2026-09-01.prod.ledger} in a named cluster. */
record DayFileName(long day, String cluster) {
    private static final String SUFFIX = ".ledger";

    private static final Pattern NAME =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:\\.((?:[a-z0-9_-]|%[0-9A-F]{2})+))?\\.ledger");
    private static final int MAX_NAME_CHARS = 230;

    static DayFileName of(LedgerPart part) {
        return new DayFileName(part.span().firstDay(), part.period().cluster());
    }

    /** Empty for a renamed file, whose day must be read from its content. */
    static Optional<DayFileName> of(String file) {
        Matcher fields = NAME.matcher(file);
        try {
            return fields.matches()
                    ? Optional.of(new DayFileName(
                            LocalDate.parse(fields.group(1)).toEpochDay(),
                            URLDecoder.decode(Objects.requireNonNullElse(fields.group(2), ""), UTF_8)))
                    : Optional.empty();
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }

    /** Capitals are escaped too, because some file systems ignore case. */
    @Override
    public String toString() {
        StringBuilder name = new StringBuilder(LocalDate.ofEpochDay(day) + (cluster.isEmpty() ? "" : "."));
        for (byte b : cluster.getBytes(UTF_8)) {
            boolean isPlain = (b >= 'a' && b <= 'z') || (b >= '0' && b <= '9') || b == '-' || b == '_';
            name.append(
                    isPlain
                            ? String.valueOf((char) b)
                            : "%" + HexFormat.of().withUpperCase().toHexDigits(b));
        }
        if (name.length() > MAX_NAME_CHARS) {
            throw new BadInputException("The cluster's name " + Texts.excerpt(cluster) + " is too long for a file's");
        }
        return name + SUFFIX;
    }
}
