package io.gpuaas.allocation.slurm;

import io.gpuaas.allocation.lifecycle.Demand;
import io.gpuaas.allocation.lifecycle.Unit;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.hardware.CardModel;
import io.gpuaas.model.hardware.MigProfile;
import io.gpuaas.model.internal.Texts;
import io.gpuaas.model.quantity.Share;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the GPUs in a job's AllocTRES, such as {@code cpu=8,gres/gpu:a100=2,gres/gpu=2}. */
final class Tres {
    private static final String GPU = "gres/gpu";
    private static final int MOST_GPUS = 100_000;

    /** A MIG instance's type is its profile, after the card's type or alone. */
    private static final Pattern MIG =
            Pattern.compile("(?:(.*?)[-_])?(?:mig[-_])?(\\d\\d?g\\.\\d{1,4}gb(?:\\+[a-z.]+)?)");

    private Tres() {}

    static Demand demandOf(String text) {
        List<Unit> typed = new ArrayList<>();
        List<String> unknown = new ArrayList<>();
        int total = 0;
        for (String entry : text.toLowerCase(Locale.ROOT).split(",", -1)) {
            int equals = entry.lastIndexOf('=');
            if (equals < 0) {
                throw new BadInputException(
                        "'" + Texts.excerpt(text) + "' is cut short, or no list such as cpu=8,gres/gpu=2");
            }
            String key = entry.substring(0, equals).strip();
            if (key.equals(GPU)) {
                total = count(entry.substring(equals + 1), 0);
            } else if (key.startsWith(GPU + ":")) {
                typed.addAll(Collections.nCopies(
                        count(entry.substring(equals + 1), typed.size()), unitOf(key.substring(GPU.length() + 1))));
            } else if (key.matches("gres/(mps|shard)(:.*)?") && unknown.isEmpty()) {
                unknown.add(key.replaceFirst(":.*", ""));
            }
        }
        if (total > 0 && typed.size() > total) {
            throw new BadInputException("'" + Texts.excerpt(text) + "' has more GPUs by type than in all");
        }
        // The typed entries describe the same cards as the untyped one.
        typed.addAll(Collections.nCopies(Math.max(0, total - typed.size()), Unit.ofAnyCard(null, Share.WHOLE)));
        return new Demand(List.of(), typed, unknown);
    }

    private static int count(String text, int already) {
        if (!text.strip().matches("\\d{1,6}") || already + Integer.parseInt(text.strip()) > MOST_GPUS) {
            throw new BadInputException("'" + Texts.excerpt(text) + "' is no count of GPUs from 0 to " + MOST_GPUS);
        }
        return Integer.parseInt(text.strip());
    }

    private static Unit unitOf(String type) {
        Matcher mig = MIG.matcher(type);
        return mig.matches()
                ? new Unit(
                        null,
                        Optional.ofNullable(mig.group(1))
                                .filter(it -> !it.isEmpty() && !it.equals("mig"))
                                .map(CardModel::of),
                        MigProfile.of(mig.group(2)),
                        Share.WHOLE,
                        "")
                : new Unit(null, Optional.of(CardModel.of(type)), null, Share.WHOLE, "");
    }
}
