package io.gpuaas.model.quantity;

import com.fasterxml.jackson.annotation.JsonValue;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.value.LargestRemainder;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A part of one card, from none to all of it, as a whole number of parts. */
public final class Share implements Comparable<Share> {
    /** Chosen so that sevenths, twelfths and thousandths come out even. */
    public static final int PARTS_PER_CARD = 27_720_000;

    /** Nothing of a card. */
    public static final Share NONE = new Share(0);
    /** All of one card. */
    public static final Share WHOLE = new Share(PARTS_PER_CARD);

    private final int parts;

    private Share(int parts) {
        this.parts = parts;
    }

    /** Takes from 0 to {@link #PARTS_PER_CARD} parts, and refuses any other number. */
    public static Share ofParts(int parts) {
        if (parts < 0 || parts > PARTS_PER_CARD) {
            throw new BadInputException("A share is between none and all of a card, not " + parts + " parts");
        }
        return new Share(parts);
    }

    /** Returns this fraction of a card. It never rounds: use {@link #split} for a fraction such as 1/13. */
    public static Share of(int numerator, int denominator) {
        long parts = (long) numerator * PARTS_PER_CARD;
        if (denominator <= 0 || numerator < 0 || numerator > denominator || parts % denominator != 0) {
            throw new BadInputException(numerator + "/" + denominator + " is not an exact share of one card");
        }
        return new Share((int) (parts / denominator));
    }

    /** From 0 to {@link #PARTS_PER_CARD}. */
    public int parts() {
        return parts;
    }

    /** Returns what is left. Taking a larger share is a {@link BadInputException}. */
    public Share minus(Share other) {
        return ofParts(parts - other.parts);
    }

    /** Splits this share into equal ones that sum exactly to it. Parts left over go to the earlier ones. */
    public List<Share> split(int ways) {
        if (ways < 1) {
            throw new BadInputException("A share cannot be split " + ways + " ways");
        }
        List<Share> shares = new ArrayList<>(ways);
        for (int i = 0; i < ways; i++) {
            shares.add(new Share(parts / ways + (i < parts % ways ? 1 : 0)));
        }
        return List.copyOf(shares);
    }

    /** Splits this share by weight, by largest remainder. The results sum exactly to it. */
    public List<Share> split(List<BigDecimal> weights) {
        return LargestRemainder.split(BigDecimal.valueOf(parts), weights).stream()
                .map(part -> new Share(part.intValueExact()))
                .toList();
    }

    @Override
    public int compareTo(Share other) {
        return Integer.compare(parts, other.parts);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Share that && parts == that.parts;
    }

    @Override
    public int hashCode() {
        return parts;
    }

    /** Returns the fraction in its lowest terms, such as {@code 3/7}. */
    @Override
    @JsonValue
    public String toString() {
        int common = BigInteger.valueOf(parts)
                .gcd(BigInteger.valueOf(PARTS_PER_CARD))
                .intValue();
        return parts / common + (common == PARTS_PER_CARD ? "" : "/" + PARTS_PER_CARD / common);
    }
}
