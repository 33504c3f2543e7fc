package io.gpuaas.allocation.meter.samples;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/** Ascending scrape times, indexed from 0. They are views of arrays owned elsewhere, so nothing is copied. */
final class ScrapeTimes {
    /** The scrapes from {@code from} up to {@code to}. A scrape's time is {@code times[scrape + shift]}. */
    static class Piece {
        final int from;
        final int shift;
        int to;
        long[] times;

        Piece(long[] times, int first, int from, int to) {
            this.times = times;
            this.shift = first - from;
            this.from = from;
            this.to = to;
        }

        final long time(int scrape) {
            return times[scrape + shift];
        }
    }

    /** Receives the times of two consecutive scrapes. */
    interface StepVisitor {
        void visit(long from, long to);
    }

    private final List<? extends Piece> pieces;
    private long shortestStep;

    /** Negative until the steps are measured. */
    private long longestStep = -1;

    /** There must be at least one piece, and none may be empty. */
    ScrapeTimes(List<? extends Piece> pieces) {
        this.pieces = pieces;
    }

    int size() {
        return pieces.get(pieces.size() - 1).to;
    }

    long first() {
        return time(0);
    }

    long last() {
        return time(size() - 1);
    }

    long time(int scrape) {
        return pieceOf(scrape).time(scrape);
    }

    Piece pieceOf(int scrape) {
        return lastPieceThat(piece -> piece.from <= scrape);
    }

    /** The index of the first scrape at or after this time, or {@link #size} if there is none. */
    int indexOf(long time) {
        Piece piece = lastPieceThat(it -> it.time(it.from) <= time);
        int found = Arrays.binarySearch(piece.times, piece.from + piece.shift, piece.to + piece.shift, time);
        return (found >= 0 ? found : -found - 1) - piece.shift;
    }

    boolean contains(long time) {
        return indexOf(time) < indexOf(time + 1);
    }

    /** Returns the first piece if none matches. */
    private Piece lastPieceThat(Predicate<Piece> beginsInTime) {
        int low = 0;
        for (int high = pieces.size() - 1; low < high; ) {
            int middle = (low + high + 1) >>> 1;
            if (beginsInTime.test(pieces.get(middle))) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return pieces.get(low);
    }

    /** The shortest time between two scrapes, or {@code Long.MAX_VALUE} if there is only one scrape. */
    long shortestStep() {
        measureSteps();
        return shortestStep;
    }

    private void measureSteps() {
        if (longestStep >= 0) {
            return;
        }
        long shortest = Long.MAX_VALUE;
        long longest = 0;
        long previous = first();
        for (Piece piece : pieces) {
            long[] times = piece.times;
            for (int i = Math.max(1, piece.from) + piece.shift, end = piece.to + piece.shift; i < end; i++) {
                long step = times[i] - previous;
                if (step < shortest) {
                    shortest = step;
                }
                if (step > longest) {
                    longest = step;
                }
                previous += step;
            }
        }
        shortestStep = shortest;
        longestStep = longest;
    }

    void visitStepsLongerThan(long usual, StepVisitor visitor) {
        // With one scraper the steps were just measured, and most cards have missed no scrape.
        if (longestStep >= 0 && longestStep <= usual) {
            return;
        }
        long previous = first();
        for (Piece piece : pieces) {
            long[] times = piece.times;
            for (int i = piece.from + piece.shift, end = piece.to + piece.shift; i < end; i++) {
                if (times[i] - previous > usual) {
                    visitor.visit(previous, times[i]);
                }
                previous = times[i];
            }
        }
    }
}
