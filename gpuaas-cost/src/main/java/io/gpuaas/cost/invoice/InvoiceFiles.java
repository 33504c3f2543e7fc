package io.gpuaas.cost.invoice;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuaas.cost.output.IssuedList;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.store.Store;
import io.gpuaas.model.time.Span;
import io.gpuaas.model.time.Window;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The files of invoices in a store, as one reader or writer sees them. */
final class InvoiceFiles {
    private final Store store;
    private final IssuedList listed;

    /** In the order in which they were issued. */
    final List<IssuedInvoices> all = new ArrayList<>();

    InvoiceFiles(Store store, Store.Reader reader) {
        this.store = store;
        this.listed = new IssuedList(store, reader, ".invoiced");
        List<String> ids = reader.names().stream()
                .filter(it -> it.matches("invoices-\\d{1,9}-[\\d_TZ.-]+\\.json"))
                .map(it -> it.replaceFirst("\\.json$", ""))
                .sorted(Comparator.comparing(InvoiceFiles::sequenceOf))
                .toList();
        listed.requireAllAmong(ids);
        for (String id : ids) {
            String place = store.locate(id + ".json");
            IssuedInvoices file = IssuedInvoices.parse(
                    place,
                    reader.read(id + ".json")
                            .orElseThrow(() -> new BadInputException(place + ": there is no such file")));
            if (!file.id().equals(id) || listed.contradicts(id, file.sha256()) || sequenceOf(id) != all.size() + 1) {
                throw new BadInputException(place
                        + ": it does not follow the file before it in these books. Restore the files that were there.");
            }
            all.add(file);
        }
    }

    private static int sequenceOf(String id) {
        return Integer.parseInt(id.split("-", 3)[1]);
    }

    List<IssuedInvoices> of(Window period) {
        return all.stream()
                .filter(it -> Span.of(it.window()).equals(Span.of(period)))
                .toList();
    }

    int documents() {
        return all.stream().mapToInt(it -> it.all().size()).sum();
    }

    /** A part of a closed period is no other period, or its grants would count as spent before it. */
    GrantBalances balancesFor(Window period) {
        Map<Window, Map<Payer, List<GrantUse>>> others = new LinkedHashMap<>();
        all.stream()
                .filter(it -> it.window().overlap(period).isEmpty())
                .forEach(file -> others.put(
                        file.window(),
                        file.standing().stream().collect(Collectors.toMap(Invoice::id, Invoice::grants))));
        return new GrantBalances(others);
    }

    IssuedInvoices add(IssuedInvoices file, Store.Writer writer) {
        byte[] bytes = file.toJson().getBytes(UTF_8);
        // A file that could not be read again would block the books for good.
        all.add(IssuedInvoices.parse(store.locate(file.id() + ".json"), bytes));
        writer.write(file.id() + ".json", bytes);
        return file;
    }

    /** This also lists a file that a run which was killed left unlisted. */
    void list(Store.Writer writer) {
        listed.add(
                writer,
                all.stream().map(IssuedInvoices::id).toList(),
                id -> all.get(sequenceOf(id) - 1).sha256());
    }
}
