package io.gpuaas.model.quantity;

import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.json.JsonResult;
import io.gpuaas.model.text.Texts;
import java.math.BigDecimal;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Counts of tokens. The input is whole prompts, so the cached tokens are a part of it. */
public final class Tokens implements JsonResult {
    /** No input and no output. */
    public static final Tokens NONE = new Tokens(0, 0, 0);

    private final long input;
    private final long cached;
    private final long output;

    private Tokens(long input, long cached, long output) {
        if (cached < 0 || cached > input || output < 0) {
            throw new BadInputException("Tokens are zero or more, and cached ones are a part of the input; not " + input
                    + " in, " + cached + " cached, " + output + " out");
        }
        this.input = input;
        this.cached = cached;
        this.output = output;
    }

    /** Takes counts of zero or more. None of the input is cached. */
    public static Tokens of(long input, long output) {
        return new Tokens(input, 0, output);
    }

    /** Returns these counts, with so many of the input tokens found in a cache. */
    public Tokens withCached(long cachedTokens) {
        return new Tokens(input, cachedTokens, output);
    }

    /** The tokens of the prompts, cached ones included. */
    public long input() {
        return input;
    }

    /** The part of the input that was found in a cache. */
    public long cached() {
        return cached;
    }

    /** The tokens that were generated. */
    public long output() {
        return output;
    }

    /** Adds each count. An overflow is an {@link ArithmeticException}. */
    public Tokens plus(Tokens other) {
        return new Tokens(
                Math.addExact(input, other.input), cached + other.cached, Math.addExact(output, other.output));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Tokens that && input == that.input && cached == that.cached && output == that.output;
    }

    @Override
    public int hashCode() {
        return Objects.hash(input, cached, output);
    }

    @Override
    public String toString() {
        return Texts.grouped(BigDecimal.valueOf(input)) + " in"
                + (cached == 0 ? "" : " (" + Texts.grouped(BigDecimal.valueOf(cached)) + " cached)") + ", "
                + Texts.grouped(BigDecimal.valueOf(output)) + " out";
    }
}
