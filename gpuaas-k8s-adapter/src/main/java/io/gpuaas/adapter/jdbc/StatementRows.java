package io.gpuaas.adapter.jdbc;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuaas.allocation.io.Json;
import io.gpuaas.cost.books.ClosedStatement;
import io.gpuaas.cost.books.Entry;
import io.gpuaas.cost.books.PayerLine;
import io.gpuaas.cost.books.PricedTime;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Lists;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Repeats a closed statement as rows. gpuaas never reads them. */
final class StatementRows {
    private StatementRows() {}

    static void insert(Sql sql, String file, byte[] bytes) throws SQLException {
        if (!file.matches("statement-[\\d_TZ.-]+?(\\.correction-\\d+)?\\.json")) {
            return;
        }
        ClosedStatement statement = ClosedStatement.parse(file, bytes);
        if (!file.equals(statement.id() + ".json")) {
            throw new BadInputException(file + ": it belongs to other books. Restore the file that was there.");
        }
        Window period = statement.window();
        sql.run(
                "INSERT INTO gpuaas_statement VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                statement.id(),
                file,
                statement.number(),
                period.start().atOffset(ZoneOffset.UTC),
                period.end().atOffset(ZoneOffset.UTC),
                period.zone().equals(ZoneOffset.UTC) ? "UTC" : period.zone().getId(),
                statement.total().currency().getCurrencyCode(),
                statement.total().amount(),
                statement.reason().orElse(null),
                statement.sha256());
        List<PayerLine> all = Lists.concat(List.of(statement.platform()), statement.lines());
        String payer = statement.policy().payer();
        List<List<@Nullable Object>> lines = new ArrayList<>();
        List<List<@Nullable Object>> entries = new ArrayList<>();
        for (PayerLine line : all) {
            int number = lines.size();
            ObjectNode key = Json.object();
            line.key()
                    .dimensions()
                    .forEach(name -> key.put(
                            Sql.storable(name),
                            line.key().get(name).map(Sql::storable).orElse(null)));
            lines.add(Arrays.asList(
                    statement.id(),
                    number,
                    number == 0 ? "platform" : "payer",
                    key.path(payer).textValue(),
                    Json.compact(key),
                    line.gpuTime().hours(),
                    line.cost().amount()));
            for (int i = 0; i < line.entries().size(); i++) {
                Entry entry = line.entries().get(i);
                Optional<PricedTime> time = entry.time();
                entries.add(Arrays.asList(
                        statement.id(),
                        number,
                        i + 1,
                        entry.kind().name().toLowerCase(Locale.ROOT),
                        entry.description(),
                        time.flatMap(PricedTime::model).map(CardModel::name).orElse(null),
                        time.flatMap(PricedTime::profile)
                                .map(MigProfile::toString)
                                .orElse(null),
                        time.map(PricedTime::hours).orElse(null),
                        time.map(it -> it.perHour().amount()).orElse(null),
                        entry.amount().amount()));
            }
        }
        sql.runForEach("INSERT INTO gpuaas_statement_line VALUES (?, ?, ?, ?, ?::jsonb, ?, ?)", lines);
        sql.runForEach("INSERT INTO gpuaas_statement_entry VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", entries);
    }
}
