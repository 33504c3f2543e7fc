package io.gpuaas.cost.contract;

import io.gpuaas.model.finding.SafeText;
import io.gpuaas.model.json.JsonResult;
import java.util.List;
import org.immutables.value.Value;

/** The issuer or the recipient of an invoice, as the document shows it. */
@Value.Immutable
public abstract class Party implements JsonResult {
    Party() {}

    /** Takes the name, and then any lines of an address, a tax number or bank details. */
    public static Party of(String name, String... lines) {
        return ImmutableParty.builder().name(name).addLines(lines).build();
    }

    /** The name on the document. */
    public abstract String name();

    /** What stands below the name. */
    public abstract List<String> lines();

    @Override
    public String toString() {
        return SafeText.printable(name());
    }
}
