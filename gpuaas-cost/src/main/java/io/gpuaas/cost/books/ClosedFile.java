package io.gpuaas.cost.books;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.allocation.ledger.Usage;
import io.gpuaas.cost.output.JsonDigest;
import io.gpuaas.cost.output.Yaml;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.io.SmallFiles;
import io.gpuaas.model.quantity.GpuTime;
import io.gpuaas.model.text.Texts;
import io.gpuaas.model.time.Window;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The file of a closed statement: its name, the fields around its lines, and its digest. */
final class ClosedFile {
    private static final String FORMAT = "gpuaas-statement";
    private static final int VERSION = 2;
    static final int MAX_MEBIBYTES = 256;

    private ClosedFile() {}

    static String idOf(Window window, int number) {
        String month = YearMonth.from(window.start().atZone(window.zone())).toString();
        String period = Window.month(month, window.zone()).equals(window)
                ? month
                : nameOf(window.start(), window.zone()) + "_" + nameOf(window.end(), window.zone());
        return "statement-" + period + (number == 0 ? "" : ".correction-" + number);
    }

    private static String nameOf(Instant time, ZoneId zone) {
        LocalDate day = LocalDate.ofInstant(time, zone);
        return day.atStartOfDay(zone).toInstant().equals(time)
                ? day.toString()
                : time.toString().replace(":", "");
    }

    static ObjectNode head(Chargeback chargeback, int number) {
        Window window = chargeback.ledger.window();
        if (chargeback.ledger.isProvisional()) {
            throw new BadInputException("The ledger of " + window + " is provisional: a gap at its end was still open."
                    + " Meter it again once later samples are in, and close then.");
        }
        if (chargeback.ledger.isNarrowed()) {
            throw new BadInputException(
                    "This ledger is narrowed, and a closed statement is the whole record of its time. Close the whole ledger, grouped as you need.");
        }
        chargeback.requireLinesNamePayers();
        ObjectNode tree = Json.object()
                .put("format", FORMAT)
                .put("version", VERSION)
                .put("id", idOf(window, number))
                .put("number", number);
        tree.setAll(Json.of(window, chargeback.sheet.currency()));
        tree.put("zone", window.zone().normalized().getId().replaceFirst("^Z$", "UTC"));
        chargeback.sheet.dimensions().forEach(tree.putArray("by")::add);
        return tree;
    }

    static ClosedStatement seal(ObjectNode tree, Chargeback chargeback) {

        ObjectNode inputs = tree.putObject("inputs");
        Usage usage = chargeback.statement().usage();
        inputs.putObject("ledger")
                .put("sha256", LedgerDigest.of(chargeback.ledger))
                .put("allocatedGpuHours", usage.allocated().hours())
                .put("capacityGpuHours", usage.capacity().map(GpuTime::hours).orElse(null));
        inputs.set(
                "rates",
                recorded(
                        "rate card",
                        chargeback.rates.toYaml(),
                        yaml -> RateCard.parse(yaml).toYaml()));
        inputs.set(
                "policy",
                recorded(
                        "policy",
                        chargeback.policy.toYaml(),
                        yaml -> CostPolicy.parse(yaml).toYaml()));
        Json.withFindings(tree, chargeback.findings());
        return new ClosedStatement(tree.put("sha256", JsonDigest.ofContent(tree)));
    }

    /** An input that is too large, or has text that would come back changed, must not be frozen. */
    private static JsonNode recorded(String what, String yaml, UnaryOperator<String> reread) {
        if (!reread.apply(yaml).equals(yaml)) {
            throw new BadInputException("The " + what
                    + " cannot be recorded as it is. Look for control characters and outer spaces in its names.");
        }
        return Yaml.parse(yaml);
    }

    /** {@code file} says where the bytes are from. */
    static ClosedStatement parse(String file, byte[] bytes) {
        SmallFiles.requireSmall(file, bytes.length, MAX_MEBIBYTES);
        try {
            if (!(Json.readJson(bytes) instanceof ObjectNode tree)
                    || !tree.path("format").asText().equals(FORMAT)) {
                throw new BadInputException(file + ": it is no closed statement");
            }
            if (tree.path("version").asInt() > VERSION) {
                throw new BadInputException(
                        file + ": it has format version " + tree.path("version").asInt()
                                + ", and this gpuaas reads up to " + VERSION + ". Upgrade gpuaas.");
            }
            String seal = tree.path("sha256").asText();
            ObjectNode fields = tree.without("sha256");
            ObjectNode ordered = FieldOrder.restore(fields);
            boolean isAsWritten =
                    tree.path("version").asInt() == 1 && JsonDigest.of(fields).equals(seal);
            if (!isAsWritten
                    && !(tree.path("version").asInt() == 1 ? JsonDigest.of(ordered) : JsonDigest.ofContent(fields))
                            .equals(seal)) {
                throw new BadInputException(file + ": it was changed after the close, as its digest does not match."
                        + " Restore it, and issue a correction instead.");
            }
            return statementIn(file, (isAsWritten ? fields : ordered).put("sha256", seal));
        } catch (IOException e) {
            throw new BadInputException(file + ": it is damaged, or no closed statement. Restore it from a copy.", e);
        }
    }

    /** Anyone can compute a digest, so it does not prove that gpuaas wrote the file. Fields that are read lazily are checked now. */
    private static ClosedStatement statementIn(String file, ObjectNode tree) {
        try {
            Stream.of("/id", "/number", "/findings", "/inputs/rates", "/inputs/policy/payer")
                    .forEach(tree::requiredAt);
            tree.path("findings")
                    .forEach(it -> Stream.of("code", "message", "advice").forEach(it::required));
            ClosedStatement statement = new ClosedStatement(tree);
            statement.lines().stream()
                    .map(line -> line.labels().get("day"))
                    .filter(Objects::nonNull)
                    .forEach(LocalDate::parse);
            return statement;
        } catch (IllegalArgumentException | DateTimeException e) {
            // These are how Jackson refuses a missing field, and the JDK a time or a currency.
            throw new BadInputException(
                    file + ": it is sealed, but no whole statement: " + Texts.excerpt(String.valueOf(e.getMessage())),
                    e);
        }
    }
}
