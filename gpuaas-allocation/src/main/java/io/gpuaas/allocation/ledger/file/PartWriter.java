package io.gpuaas.allocation.ledger.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.CardTime;
import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.allocation.ledger.table.FindingCases;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.ledger.table.TokenCount;
import io.gpuaas.allocation.ledger.table.TokenKey;
import io.gpuaas.allocation.ledger.table.TokenRows;
import io.gpuaas.metrics.wire.WireWriter;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.time.Span;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Writes parts as {@link PartReader} reads them. The same parts give the same bytes. */
final class PartWriter {
    static final String CARDS_WITHOUT_TOKENS = "CARDS_ONLY";

    private final WireWriter out = new WireWriter();

    byte[] write(List<LedgerPart> parts) {
        number(parts.size());
        for (LedgerPart part : parts) {
            text(part.period().cluster());
            MeteredPeriod.Kind kind = part.period().kind();
            text(kind == MeteredPeriod.Kind.CARDS && !part.period().hasTokens() ? CARDS_WITHOUT_TOKENS : kind.name());
            span(part.span());
            cardSharesAndOwners(part.table());
            rows(part.table(), part.span().start());
            // In a fixed order, however the table was put together.
            tokens(
                    Stream.concat(
                                    Stream.of(part.table().tokens()),
                                    TokenKey.Source.OTHERS.stream().map(part.table()::counts))
                            .flatMap(List::stream)
                            .toList(),
                    part.span());
            findingCases(part.findingCases());
            notes(part.notes());
        }

        return out.toArray();
    }

    private void cardSharesAndOwners(HoldingTable table) {
        number(table.cardShares().size());
        for (CardShare cardShare : table.cardShares()) {
            card(cardShare.card());
            text(cardShare.state().name());
            text(Objects.toString(cardShare.profile(), ""));
            number(cardShare.share().parts());
            number(cardShare.deviceShare().parts());
            text(Objects.toString(cardShare.activityMetric(), ""));
            number(cardShare.count());
            text(cardShare.origin().name());
        }
        number(table.owners().size());
        for (int owner = 0; owner < table.owners().size(); owner++) {
            Labels labels = table.owners().labels(owner);
            number(labels.size());
            for (int i = 0; i < labels.size(); i++) {
                text(labels.name(i));
                text(labels.value(i));
            }
        }
    }

    private void rows(HoldingTable table, long origin) {
        number(table.rows());
        for (int row = 0; row < table.rows(); row++) {
            number(table.cardShare(row));
            number(table.owner(row) + 1L);
            number(table.start(row) - origin);
            number(table.end(row) - table.start(row));
            if (table.cardShareOf(row).activityMetric() != null) {
                long first = table.firstActivity(row);
                number(first < table.end(row) ? first - table.start(row) + 1 : 0);
                for (int cell = 0; cell < table.cellCount(row); cell++) {
                    number(table.work(row, cell));
                }
            }
        }
    }

    private void tokens(List<TokenRows> tokens, Span span) {
        Map<TokenKey, Integer> keys = new LinkedHashMap<>();
        LongStream.Builder numbers = LongStream.builder();
        tokens.forEach(rows -> rows.forEach(span, (key, time, counts) -> {
            numbers.add(keys.computeIfAbsent(key, it -> keys.size()))
                    .add(time.start() - span.start())
                    .add(time.length());
            Arrays.stream(counts).forEach(numbers);
        }));
        number(keys.size());
        for (TokenKey key : keys.keySet()) {
            for (String text : List.of(key.source().name(), key.model(), key.party(), key.role())) {
                text(text);
            }
        }
        long[] all = numbers.build().toArray();
        number(all.length / (3 + TokenCount.KINDS));
        for (long number : all) {
            number(number);
        }
    }

    private void findingCases(List<FindingCases> findingCases) {
        number(findingCases.size());
        for (FindingCases cases : findingCases) {
            text(cases.code().name());
            span(cases.span());
            number(cases.count());
            texts(cases.places());
            texts(cases.subjects());
            card(cases.first().card());
            span(cases.first().span());
            text(cases.first().who());
            number(cases.time().map(all -> all.size() + 1L).orElse(0L));
            for (CardTime time : cases.time().orElse(List.of())) {
                card(time.card());
                span(time.span());
                number(time.parts());
            }
        }
    }

    private void notes(List<DatedFinding> notes) {
        number(notes.size());
        for (DatedFinding note : notes) {
            span(note.span());
            text(note.finding().code().name());
            text(note.finding().message());
            text(note.finding().advice());
        }
    }

    private void card(Card card) {
        text(card.id().orElse(""));
        text(card.model().map(CardModel::name).orElse(""));
        text(card.node().orElse(""));
        text(card.cluster().orElse(""));
    }

    private void span(Span span) {
        number(span.start());
        number(span.length());
    }

    private void texts(Set<String> texts) {
        number(texts.size());
        for (String text : new TreeSet<>(texts)) {
            text(text);
        }
    }

    private void text(String text) {
        out.bytes(text.getBytes(UTF_8));
    }

    private void number(long number) {
        out.varint(number);
    }
}
