package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** As much of a shell as the manual uses. It runs gpuaas in this JVM, as if in a folder of its own. */
final class ManualShell {
    private static final Pattern WORD = Pattern.compile("'([^']*)'|\"([^\"]*)\"|(\\S+)");
    private static final Pattern ASSIGNMENT = Pattern.compile("(\\w+)='([^']*)'");
    private static final Set<String> WRITING_FLAGS = Set.of("--out", "--books");

    private final ManualFolder folder;
    private final ManualServers servers;
    private final Map<String, String> variables = new HashMap<>();

    ManualShell(ManualFolder folder, ManualServers servers) {
        this.folder = folder;
        this.servers = servers;
    }

    /** Runs a command, which must succeed, and returns its standard output. */
    String run(String command) throws IOException, InterruptedException {
        Matcher assignment = ASSIGNMENT.matcher(command);
        if (assignment.matches()) {
            variables.put("$" + assignment.group(1), assignment.group(2));
            return "";
        }
        String[] sides = command.replace(" | kubectl apply -f -", "").split(" > ", 2);
        List<String> words = words(sides[0]);
        Run run =
                words.get(0).equals("awk") ? Run.ofProcess(Map.of(), "", words.toArray(String[]::new)) : gpuaas(words);

        assertThat(run.exitCode()).as("%s%n%s", command, run.err()).isZero();
        if (sides.length > 1) {
            assertThat(run.out()).as(command).isNotBlank();
            Files.writeString(folder.path().resolve(sides[1].strip()), run.out());
        }
        return run.out();
    }

    /** An absent kubeconfig or an unknown flag stops the command once its flags are parsed, and before any connection. */
    void parse(String command) {
        if (command.contains("'jdbc:")) {
            gpuaas(words(command.replaceAll("'jdbc:[^']*'", "books") + " --parsed"))
                    .assertFailed(2, "--parsed");
            return;
        }
        gpuaas(words(command + " --kubeconfig " + folder.path().resolve("absent")))
                .assertFailed(2, "absent: there is no such file");
    }

    private Run gpuaas(List<String> words) {
        assertThat(words.get(0))
                .as("A command that ManualIT can neither run nor finds in its list")
                .isEqualTo(folder.file("examples/gpuaas").toString());
        List<String> args = new ArrayList<>(words.subList(1, words.size()));
        assertThat(args.contains("--live")
                        || args.contains("--kubeconfig")
                        || args.get(0).equals("record"))
                .as("%s would reach the cluster of whoever runs the tests", args)
                .isEqualTo(args.contains(folder.path().resolve("absent").toString()));
        if (args.equals(List.of("demo"))) {
            args.addAll(
                    List.of("--out", folder.path().resolve("gpuaas-demo.html").toString()));
        }
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exitCode = Main.run(args.toArray(String[]::new), new PrintWriter(out, true), new PrintWriter(err, true));
        return new Run(exitCode, out.toString(), err.toString());
    }

    private List<String> words(String command) {
        List<String> words = new ArrayList<>();
        String before = "";
        for (Matcher matcher = WORD.matcher(command); matcher.find(); before = matcher.group()) {
            String word = matcher.group(matcher.group(1) != null ? 1 : matcher.group(2) != null ? 2 : 3);
            words.add(
                    WRITING_FLAGS.contains(before)
                            ? folder.path().resolve(word).toString()
                            : placed(variables.getOrDefault(word, word)));
        }
        return words;
    }

    /** A JVM cannot change its folder, so each name of a file becomes a whole path. */
    private String placed(String word) {
        if (word.contains("://")) {
            return servers.standInFor(word);
        }
        int value = word.indexOf('=') + 1;
        String name = word.substring(value);
        return !name.isEmpty() && Files.exists(folder.file(name)) ? word.substring(0, value) + folder.file(name) : word;
    }
}
