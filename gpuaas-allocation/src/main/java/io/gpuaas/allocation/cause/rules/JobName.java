package io.gpuaas.allocation.cause.rules;

import io.gpuaas.metrics.dialect.JobDetails;
import io.gpuaas.model.label.Labels;
import io.gpuaas.model.value.Lists;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Identifies the job that some pods belong to. The label is empty if the name comes from the pods' names. */
public record JobName(String namespace, String team, String label, String name) {
    /** The labels that name a job, the broadest first. */
    private static final List<String> LABELS = Lists.concat(JobDetails.JOB_LABELS, List.of(JobDetails.JOB));

    private static final Pattern GENERATED = Pattern.compile(".+-[bcdfghjklmnpqrstvwxz2456789]{5}");
    private static final Set<String> ROLES = Set.of("master", "worker", "launcher");

    public static JobName of(Labels owner) {
        String namespace = owner.getOrEmpty("namespace");
        String team = owner.getOrEmpty("team");
        for (String label : LABELS) {
            String name = owner.get(label);
            if (name != null) {
                return new JobName(namespace, team, label, name);
            }
        }
        return new JobName(namespace, team, "", stemOf(owner.getOrEmpty("pod")));
    }

    public static String stemOf(String pod) {
        return pod.substring(0, suffixStart(pod));
    }

    /** Whether a pod's name has a job operator's suffix. A bare number is not enough: unrelated pods have those too. */
    public static boolean isOfAJob(String pod) {
        return suffixStart(pod) < pod.lastIndexOf('-');
    }

    /**
     * Where a replica's suffix begins, or the name's end if it has none. It is a number, with or without a role before
     * it and a hash after it, or else {@code head} or {@code worker} and a hash. A regular expression is ten times
     * slower, and this runs for every pod.
     */
    /** Whether it ends as the name of a Job's pod does: in five of the characters from which Kubernetes draws. */
    static boolean isGenerated(String pod) {
        return GENERATED.matcher(pod).matches();
    }

    private static int suffixStart(String pod) {
        int last = pod.lastIndexOf('-');
        int second = pod.lastIndexOf('-', last - 1);
        String end = last < 0 ? "" : pod.substring(last + 1);
        String middle = second < 0 ? "" : pod.substring(second + 1, last);
        boolean isHash = end.length() == 5 && isMadeOf(end, 'z');
        if (isHash && isNumber(middle)) {
            int third = pod.lastIndexOf('-', second - 1);
            return third >= 0 && ROLES.contains(pod.substring(third + 1, second)) ? third : second;
        }
        if ((isHash && (middle.equals("head") || middle.equals("worker")))
                || (isNumber(end) && ROLES.contains(middle))) {
            return second;
        }
        return isNumber(end) ? last : pod.length();
    }

    private static boolean isNumber(String word) {
        return !word.isEmpty() && word.length() <= 6 && isMadeOf(word, '9');
    }

    /** Whether a word has only digits and lower-case letters, up to the highest. */
    private static boolean isMadeOf(String word, char highest) {
        for (int i = 0; i < word.length(); i++) {
            char letter = word.charAt(i);
            if (letter < '0' || letter > highest || (letter > '9' && letter < 'a')) {
                return false;
            }
        }
        return true;
    }

    JobName named(String otherLabel, String otherName) {
        return new JobName(namespace, team, otherLabel, otherName);
    }

    @Override
    public String toString() {
        return namespace.isEmpty() ? name : namespace + "/" + name;
    }
}
