package io.gpuaas.allocation.ledger.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** The packed columns give back what a list would. */
class ColumnProperties {
    @Property(seed = "1", tries = 130)
    void longsOfAnyWidth(
            @ForAll long seed, @ForAll @IntRange(max = 63) int shift, @ForAll @IntRange(max = 900) int size) {
        long[] values = new SplittableRandom(seed)
                .longs(size)
                .map(it -> seed + (it >> shift))
                .toArray();
        LongColumn column = new LongColumn();
        Arrays.stream(values).forEach(column::add);
        assertThat(IntStream.range(0, column.size()).mapToLong(column::get).toArray())
                .isEqualTo(values);
    }

    @Property(seed = "1", tries = 30)
    void textsOfAnyLength(@ForAll long seed, @ForAll @IntRange(max = 900) int size) {
        List<String> texts = new SplittableRandom(seed)
                .ints(size, 0, 40)
                .mapToObj(length -> ("é" + length).repeat(length))
                .toList();
        TextColumn column = new TextColumn();
        texts.forEach(column::add);
        assertThat(IntStream.range(0, column.size()).mapToObj(column::get)).isEqualTo(texts);
    }
}
