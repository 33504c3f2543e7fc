package io.gpuaas.metrics.dialect;

import io.gpuaas.model.label.Labels;
import io.gpuaas.model.text.LabelNames;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Distinguishes the labels that a scrape target or a store adds to all its series from the workload's labels. */
public interface TargetLabels {
    /** A holder's target labels are stored under this prefix, so that they are never mistaken for its own. */
    String PREFIX = "target_";

    Pattern PAYERS = Pattern.compile(
            ".*(team|tenant|owner|project|department|costcent(er|re)|customer|account|user|queue)(id|name)?");

    TargetLabels NONE = (series, name) -> false;

    /** Whether this series got the label from its scrape target. */
    boolean includes(Labels series, String name);

    /** Whether a label looks like a team or tenant. On a target, it names who runs the exporter, not who pays. */
    static boolean namesAPayer(String name) {
        return PAYERS.matcher(LabelNames.folded(name)).matches();
    }

    /** Whether a target's label of this name describes the exporter's own Service or app, and not its machine. */
    static boolean namesTheExporter(String name) {
        return LabelNames.folded(name)
                .matches("(kubernetes)?service(name)?|kubernetesname|app|appkubernetesio(name|component|instance)");
    }

    /** Removes the prefix from a holder's target labels, except for payer labels and those that it has itself. */
    static Labels unprefixed(Labels holder) {
        Map<String, String> plain = new TreeMap<>(holder.asMap());
        holder.asMap().forEach((name, value) -> {
            if (name.startsWith(PREFIX)
                    && !namesAPayer(name)
                    && plain.putIfAbsent(name.substring(PREFIX.length()), value) == null) {
                plain.remove(name);
            }
        });
        return Labels.of(plain);
    }

    /** Finds the target labels in a complete list of series: those on free cards, or that renamed a pod's label. */
    static TargetLabels among(List<Labels> series, Predicate<Labels> isFree) {
        Set<List<String>> known = new HashSet<>();
        for (Labels labels : series) {
            boolean isOfTarget = isFree.test(labels);
            labels.asMap().forEach((name, value) -> {
                if (isOfTarget || labels.get(DcgmDialect.EXPORTED + name) != null) {
                    known.add(List.of(labels.getOrEmpty("job"), name, value));
                }
            });
        }
        return (labels, name) -> known.contains(List.of(labels.getOrEmpty("job"), name, labels.getOrEmpty(name)));
    }
}
