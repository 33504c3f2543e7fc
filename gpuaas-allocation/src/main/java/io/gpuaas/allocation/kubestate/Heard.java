package io.gpuaas.allocation.kubestate;

import io.gpuaas.allocation.store.Span;
import java.util.List;

/**
 * A time in which something was scraped without a gap.
 *
 * @param last its last sample
 * @param until the scrape that would have shown it next
 */
record Heard(long first, long last, long until) {
    Span span() {
        return new Span(first, until);
    }

    static List<Span> spans(List<Heard> heard) {
        return Span.joined(heard.stream().map(Heard::span).toList(), 0);
    }
}
