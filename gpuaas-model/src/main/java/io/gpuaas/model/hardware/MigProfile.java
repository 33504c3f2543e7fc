package io.gpuaas.model.hardware;

import com.fasterxml.jackson.annotation.JsonValue;
import io.gpuaas.model.finding.BadInputException;
import io.gpuaas.model.text.Texts;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.immutables.value.Value;

/**
 * The name of a MIG instance's size, such as {@code 1g.10gb}. The name alone gives no share: {@code 1g.24gb} is a
 * seventh of one card and a quarter of another. Ask the card's {@link MigGeometry}.
 */
@Value.Immutable
public abstract class MigProfile {
    private static final Pattern NAME =
            Pattern.compile("(?:nvidia\\.com/)?(?:mig[- ])?([1-9]\\d?)g\\.(\\d{1,4})gb(?:([-+.])([a-z.]{1,12}))?");

    MigProfile() {}

    /** Reads a profile in any letter case, also as a resource name spells it: {@code nvidia.com/mig-1g.10gb.me}. */
    public static MigProfile of(String name) {
        Matcher fields = NAME.matcher(name.strip().toLowerCase(Locale.ROOT));
        if (!fields.matches()) {
            throw new BadInputException("'" + Texts.excerpt(name) + "' is no MIG profile; write it as 1g.10gb");
        }
        return ImmutableMigProfile.builder()
                .computeSlices(Integer.parseInt(fields.group(1)))
                .memoryGb(Integer.parseInt(fields.group(2)))
                .suffix(fields.group(3) == null ? "" : fields.group(3).replace('.', '+') + fields.group(4))
                .build();
    }

    /** The 3 of {@code 3g.40gb}. */
    public abstract int computeSlices();

    /** The 40 of {@code 3g.40gb}. NVIDIA rounds it, so an instance may have less. */
    public abstract int memoryGb();

    /** Such as {@code +me}, or empty. A suffix does not change the geometry. */
    public abstract String suffix();

    /** As pods ask for it under the strategy {@code mixed}. */
    public String resourceName() {
        return "nvidia.com/mig-" + toString().replace('+', '.');
    }

    /** Returns the profile of the same size, such as {@code 1g.10gb} for {@code 1g.10gb+me}. */
    public MigProfile withoutSuffix() {
        return suffix().isEmpty() ? this : of(computeSlices() + "g." + memoryGb() + "gb");
    }

    @Override
    @JsonValue
    public String toString() {
        return computeSlices() + "g." + memoryGb() + "gb" + suffix();
    }
}
