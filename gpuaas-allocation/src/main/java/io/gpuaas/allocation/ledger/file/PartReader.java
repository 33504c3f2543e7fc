package io.gpuaas.allocation.ledger.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.allocation.ledger.table.ActivityCells;
import io.gpuaas.allocation.ledger.table.CardShare;
import io.gpuaas.allocation.ledger.table.CardTime;
import io.gpuaas.allocation.ledger.table.DatedFinding;
import io.gpuaas.allocation.ledger.table.FindingCases;
import io.gpuaas.allocation.ledger.table.HoldingTable;
import io.gpuaas.allocation.ledger.table.MeteredPeriod;
import io.gpuaas.allocation.ledger.table.OwnerTable;
import io.gpuaas.allocation.ledger.table.RowOrigin;
import io.gpuaas.allocation.ledger.table.TokenCount;
import io.gpuaas.allocation.ledger.table.TokenKey;
import io.gpuaas.allocation.ledger.table.TokenRows;
import io.gpuaas.metrics.wire.WireReader;
import io.gpuaas.model.finding.Finding;
import io.gpuaas.model.hardware.Card;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.quantity.Share;
import io.gpuaas.model.time.Span;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads the parts in any version of the format, and rejects data that no writer could have produced. */
final class PartReader {
    private interface Item<T> {
        T read() throws IOException;
    }

    private final WireReader in;

    private final int version;

    private final Map<String, CardModel> models = new HashMap<>();

    PartReader(byte[] body, int version) {
        this.version = version;
        this.in = new WireReader(body, body.length);
    }

    List<LedgerPart> read() throws IOException {
        List<LedgerPart> parts = list(this::part);
        require(in.isAtEnd(), "there is more after its last part");
        return parts;
    }

    private LedgerPart part() throws IOException {
        String cluster = text();
        String kind = text();
        MeteredPeriod period = kind.equals(PartWriter.CARDS_WITHOUT_TOKENS)
                ? new MeteredPeriod(cluster, MeteredPeriod.Kind.CARDS, span())
                : new MeteredPeriod(cluster, MeteredPeriod.Kind.valueOf(kind), span())
                        .withTokens(version >= 2 && List.of("CARDS", "LOG").contains(kind));
        require(period.span().firstDay() == period.span().lastDay(), "a part is not within one day");
        HoldingTable table = new HoldingTable();
        List<Integer> cardShares = list(() -> table.idOf(cardShare(period)));
        Shapes shapes = new Shapes(table.owners());
        List<Integer> owners = list(() -> owner(table.owners(), shapes));
        List<CardShare> byId = table.cardShares();
        for (long rows = number(Integer.MAX_VALUE); rows > 0; rows--) {
            int cardShareId = cardShares.get((int) number(cardShares.size() - 1L));
            int owner = (int) number(owners.size());
            CardShare cardShare = byId.get(cardShareId);
            require(cardShare.isHeld() == (owner > 0), "a row's state and owner do not fit");
            table.add(
                    cardShareId,
                    owner == 0 ? HoldingTable.NOBODY : owners.get(owner - 1),
                    activity(period.span(), cardShare));
        }
        if (version >= 2) {
            table.addCounts(tokens(period));
        }
        return new LedgerPart(
                period,
                table,
                list(this::cases),
                list(() -> new DatedFinding(span(), Finding.of(code(), text(), text()))));
    }

    private List<TokenRows> tokens(MeteredPeriod period) throws IOException {
        List<TokenKey> keys =
                list(() -> new TokenKey(TokenKey.Source.valueOf(text()), period.cluster(), text(), text(), text()));
        TokenRows.Sorter tokens = new TokenRows.Sorter();
        long[] counts = new long[TokenCount.KINDS];
        for (long rows = number(Integer.MAX_VALUE); rows > 0; rows--) {
            TokenKey key = keys.get((int) number(keys.size() - 1L));
            long start = period.span().start() + number(period.span().length() - 1);
            Span span = new Span(start, start + number(period.span().end() - start));
            require(!span.isEmpty() && key.source().kind() == period.kind(), "a row of tokens is not of its part");
            for (int i = 0; i < counts.length; i++) {
                counts[i] = number(Long.MAX_VALUE);
            }
            tokens.addRow(key, span, counts);
        }
        return tokens.finish();
    }

    private CardShare cardShare(MeteredPeriod period) throws IOException {
        CardShare cardShare = new CardShare(
                card(),
                CardShare.State.valueOf(text()),
                optional().map(MigProfile::of).orElse(null),
                Share.ofParts((int) number(Share.PARTS_PER_CARD)),
                Share.ofParts((int) number(Share.PARTS_PER_CARD)),
                optional().map(String::intern).orElse(null),
                (int) number(CardShare.MAX_COUNT),
                RowOrigin.valueOf(text()));
        require(
                cardShare.cluster().equals(period.cluster())
                        && cardShare.origin().kind() == period.kind(),
                "a card share is not of its part");
        return cardShare;
    }

    private int owner(OwnerTable owners, Shapes shapes) throws IOException {
        byte[][] names = new byte[(int) number(Short.MAX_VALUE)][];
        byte[][] values = new byte[names.length][];
        for (int i = 0; i < names.length; i++) {
            names[i] = bytes();
            values[i] = utf8(bytes());
            require(values[i].length > 0, "a label has no value");
        }
        return owners.intern(shapes.of(names), values);
    }

    /** Looks up the id of a list of label names. Most owners have one of the last few lists. */
    private static final class Shapes {
        private final OwnerTable owners;
        private final byte[][][] recent = new byte[8][][];
        private final int[] ids = new int[recent.length];

        Shapes(OwnerTable owners) {
            this.owners = owners;
        }

        int of(byte[][] names) throws IOException {
            int slot = names.length % recent.length;
            if (!Arrays.deepEquals(names, recent[slot])) {
                String[] shape = new String[names.length];
                for (int i = 0; i < names.length; i++) {
                    shape[i] = new String(utf8(names[i]), UTF_8);
                    require(i == 0 || shape[i - 1].compareTo(shape[i]) < 0, "an owner's labels are not in order");
                }
                recent[slot] = names;
                ids[slot] = owners.shapeOf(shape);
            }
            return ids[slot];
        }
    }

    private ActivityCells activity(Span part, CardShare cardShare) throws IOException {
        long start = part.start() + number(part.length() - 1);
        long end = start + number(part.end() - start);
        require(end > start, "a row is empty");
        ActivityCells activity = new ActivityCells(start);
        if (cardShare.activityMetric() == null) {
            activity.skipTo(end);
            return activity;
        }
        long firstActivity = number(end - start);
        if (firstActivity > 0) {
            activity.noteActivity(start + firstActivity - 1);
        }
        while (activity.end() < end) {
            long until = Math.min(end, ActivityCells.cellStart(activity.end()) + ActivityCells.CELL_MILLIS);
            activity.extendBy(until, number((until - activity.end()) * ActivityCells.FULL_ACTIVITY));
        }
        return activity;
    }

    private FindingCases cases() throws IOException {
        return new FindingCases(
                code(),
                span(),
                number(Long.MAX_VALUE),
                Set.copyOf(list(this::text)),
                Set.copyOf(list(this::text)),
                new FindingCases.First(card(), span(), text()),
                version >= 3 ? affectedTime() : Optional.empty());
    }

    private Optional<List<CardTime>> affectedTime() throws IOException {
        long countPlusOne = number(Integer.MAX_VALUE);
        List<CardTime> times = new ArrayList<>();
        while (times.size() < countPlusOne - 1) {
            times.add(new CardTime(card(), span(), number((long) CardShare.MAX_COUNT * Share.PARTS_PER_CARD)));
        }
        return countPlusOne == 0 ? Optional.empty() : Optional.of(times);
    }

    private Finding.Code code() throws IOException {
        return Finding.Code.valueOf(text());
    }

    private Card card() throws IOException {
        return Card.builder()
                .id(optional())
                .model(optional().map(name -> models.computeIfAbsent(name, CardModel::of)))
                .node(optional())
                .cluster(optional())
                .build();
    }

    private Span span() throws IOException {
        long start = in.varint();
        Span span = new Span(start, start + number(Long.MAX_VALUE));
        require(!span.isEmpty(), "a span of time is empty");
        return span;
    }

    private <T> List<T> list(Item<T> item) throws IOException {
        List<T> items = new ArrayList<>();
        for (long count = number(Integer.MAX_VALUE); count > 0; count--) {
            items.add(item.read());
        }
        return items;
    }

    private Optional<String> optional() throws IOException {
        return Optional.of(text()).filter(text -> !text.isEmpty());
    }

    private String text() throws IOException {
        return new String(utf8(bytes()), UTF_8);
    }

    private byte[] bytes() throws IOException {
        return in.bytes();
    }

    private static byte[] utf8(byte[] bytes) throws IOException {
        for (byte b : bytes) {
            if (b < 0) {
                require(Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes), "a text is not UTF-8");
                break;
            }
        }
        return bytes;
    }

    private long number(long max) throws IOException {
        long number = in.varint();
        require(number >= 0 && number <= max, "a number is out of its range");
        return number;
    }

    private static void require(boolean holds, String fault) throws IOException {
        if (!holds) {
            throw new IOException(fault);
        }
    }
}
