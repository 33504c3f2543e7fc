package io.gpuaas.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.gpuaas.allocation.ledger.OwnershipMap;
import io.gpuaas.cost.contract.Contracts;
import io.gpuaas.cost.policy.CostPolicy;
import io.gpuaas.cost.rate.RateCard;
import io.gpuaas.cost.rate.TokenPrices;
import io.gpuaas.metrics.exporter.Dialects;
import io.gpuaas.testbed.Needs;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.opentest4j.TestAbortedException;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

/** Runs every fenced block of the README and docs. One that it cannot run fails, unless it is listed here. */
class ManualIT {
    /** How a command or block begins, and why it is not run. Its Java is still compiled, and its gpuaas parsed. */
    private static final Map<String, String> NOT_RUN = Map.ofEntries(
            Map.entry("flowchart TD", "It is a diagram."),
            Map.entry("mvn ", "it is the build that runs this test"),
            Map.entry("java ", "a benchmark takes minutes"),
            Map.entry("kubectl ", "it needs a live cluster; its output is supplied"),
            Map.entry("journalctl ", "it needs a GPU node; its output is supplied"),
            Map.entry("SLURM_TIME_FORMAT=%s sacct ", "it needs Slurm; its output is supplied"),
            Map.entry("examples/gpuaas record ", "it needs a live cluster, as in RecorderTest"),
            Map.entry("examples/gpuaas queues --live", "it needs a live cluster, as in KueueTest"),
            Map.entry("try (KubernetesClient ", "it needs a live cluster, as in RecorderTest"),
            Map.entry("examples/gpuaas jshell examples/jshell/tour.jsh", "it is the launcher's; LauncherIT runs it"),
            Map.entry("Store store = JdbcStore", "it needs a database, as in JdbcStoreTest"),
            Map.entry("examples/gpuaas copy ", "it needs a database, as in DatabaseCommandsTest"),
            Map.entry("examples/gpuaas bill --ledger 'jdbc:", "it needs a database, as in DatabaseCommandsTest"),
            Map.entry(
                    "examples/gpuaas statement statement-2026-09 --books",
                    "it needs a database, as in DatabaseCommandsTest"),
            Map.entry("Ledger metered = Meter.builder().energy", "it needs energy readings, as in WorkTest"),
            Map.entry("--metric-labels-allowlist", "a flag of kube-state-metrics"),
            Map.entry("price  = ", "a formula"),
            Map.entry("stranded      = ", "a formula"),
            Map.entry("payers' lines + ", "a formula"),
            Map.entry("billedCost - ", "a formula"));

    /** Nor is this page's script, which fetches a fuzzer and takes minutes. A gpuaas command there does run. */
    private static final String FUZZING_PAGE = "docs/reference/limits.md";

    @TempDir
    static Path scratch;

    private static List<ManualBlock> blocks;
    private static ManualBlock wrongPolicyTest;
    private static ManualServers servers;
    private static ManualJava java;
    private static final Map<ManualBlock, String> printed = new HashMap<>();

    @BeforeAll
    static void compile() throws IOException {
        blocks = ManualBlock.all();
        wrongPolicyTest =
                new ManualBlock("README.md", 0, "java", readmeJava(1).text().replace("holds(2)", "holds(3)"));
        servers = new ManualServers(scratch.resolve("prometheus"));
        java = new ManualJava(
                Stream.concat(blocks.stream(), Stream.of(wrongPolicyTest))
                        .filter(block -> block.language().equals("java"))
                        .toList(),
                newFolder().path());
    }

    @AfterAll
    static void stop() throws IOException {
        servers.close();
        if (java != null) {
            java.close();
        }
    }

    @TestFactory
    Stream<DynamicTest> everyBlockWorks() {
        return blocks.stream()
                .filter(block -> block.language().equals("sh") || !isListed(block.text()))
                .map(block -> dynamicTest(block.place(), () -> {
                    try {
                        check(block);
                    } catch (TestAbortedException skipped) {
                        throw skipped;
                    } catch (Throwable failure) {
                        // Surefire reports a dynamic test by its number only.
                        throw new AssertionError(block.place() + ": " + failure, failure);
                    }
                }));
    }

    @Test
    void allThatIsListedIsStillInTheManual() {
        List<String> shown = blocks.stream()
                .flatMap(block -> block.language().equals("sh") ? block.commands().stream() : Stream.of(block.text()))
                .toList();

        assertThat(NOT_RUN.keySet()).allMatch(start -> shown.stream().anyMatch(it -> it.startsWith(start)));
    }

    @Test
    void everyRelativeLinkAndAnchorResolves() throws IOException {
        for (Path page : ManualBlock.pages()) {
            assertThat(ManualLinks.brokenIn(page))
                    .as("Broken links in %s", page)
                    .isEmpty();
        }
    }

    @Test
    void theLinkCheckFindsMissingFilesAndHeadings() throws IOException {
        Path page = Files.writeString(newFolder().path().resolve("page.md"), """
                # Flags of `bill`
                [a](#flags-of-bill) [b](page.md#flags-of-bill) [c](https://example.com/x) [d](gone.md) [e](#comment)
                ```yaml
                # comment
                ```
                """);

        assertThat(ManualLinks.brokenIn(page)).containsExactly("gone.md", "#comment");
    }

    @Test
    void sixLinesOfJavaGoFromAUrlToAStatement() throws Throwable {
        assertThat(readmeJava(0).text().lines()).hasSizeLessThanOrEqualTo(6);
        assertThat(outputOf(readmeJava(0))).containsPattern("ads +720.00 +0.00 +25.0% +1,800.00 +1,350.00");
    }

    @Test
    void thePolicyTestIsFiveLinesAndCanFail() {
        assertThat(readmeJava(1).text().lines()).hasSizeLessThanOrEqualTo(5);
        assertThatThrownBy(() -> outputOf(wrongPolicyTest)).hasMessageContaining("but was: <USD 75.00>");
    }

    private static void check(ManualBlock block) throws Throwable {
        switch (block.language()) {
            case "sh", "java" -> outputOf(block);
            case "text" -> assertThat(whatPrints(block)).contains(block.text());
            case "xml" -> assertAreOurArtifacts(block.text());
            default -> read(block);
        }
    }

    private static String outputOf(ManualBlock block) throws Throwable {
        if (!printed.containsKey(block)) {
            printed.put(block, block.language().equals("sh") ? runShell(block) : java.run(block, newFolder(), servers));
        }
        return printed.get(block);
    }

    private static String runShell(ManualBlock block) throws IOException, InterruptedException {
        ManualShell shell = new ManualShell(newFolder(), servers);
        StringBuilder out = new StringBuilder();
        for (String command : block.commands()) {
            if (block.page().equals(FUZZING_PAGE) && !command.contains("examples/gpuaas")) {
                continue;
            }
            if (!isListed(command)) {
                out.append(shell.run(command));
            } else if (command.matches("examples/gpuaas (?!jshell).*")) {
                shell.parse(command);
            }
        }
        return out.toString();
    }

    /** Text is the output of the block before it. After a rate card, that is the list of its faults. */
    private static String whatPrints(ManualBlock text) throws Throwable {
        ManualBlock before = blocks.get(blocks.indexOf(text) - 1);
        assertThat(before.page()).as("The page of the block that prints it").isEqualTo(text.page());
        if (!before.language().equals("yaml")) {
            return outputOf(before);
        }
        Path file = Files.writeString(newFolder().path().resolve("prices.yaml"), before.text());
        return Run.of("demo --prices " + file).err().replace(file.toString(), "prices.yaml");
    }

    private static void read(ManualBlock block) throws IOException {
        Path file = Files.writeString(newFolder().path().resolve("block." + block.language()), block.text());
        // The one example that is meant to be refused. The text after it holds its faults.
        if (block.text().startsWith("# With two mistakes")) {
            assertThatThrownBy(() -> RateCard.read(file)).hasMessageContaining(file.toString());
            return;
        }
        switch (block.page() + " " + block.language()) {
            case "docs/guides/prices.md yaml" -> RateCard.read(file);
            case "docs/guides/share-costs.md yaml" -> CostPolicy.read(file);
            case "docs/guides/invoices.md yaml" -> Contracts.read(file);
            case "docs/reference/dialects.md yaml" -> Dialects.read(file);
            case "docs/guides/tokens.md yaml" -> TokenPrices.read(file);
            case "docs/reference/formats.md csv" -> OwnershipMap.read(file);
            default -> throw new AssertionError("ManualIT has no reader for '" + block.language() + "' on this page");
        }
    }

    private static void assertAreOurArtifacts(String dependencies) throws Exception {
        NodeList listed = xml("<all>" + dependencies + "</all>").getElementsByTagName("dependency");
        assertThat(listed.getLength()).isPositive();
        for (int i = 0; i < listed.getLength(); i++) {
            Element dependency = (Element) listed.item(i);
            Element module = xml(Files.readString(Needs.root().resolve(first(dependency, "artifactId") + "/pom.xml")));
            assertThat(first(dependency, "groupId")).isEqualTo(first(module, "groupId"));
            assertThat(first(dependency, "version")).isEqualTo(first(module, "version"));
        }
    }

    private static Element xml(String text) throws Exception {
        return DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new InputSource(new StringReader(text)))
                .getDocumentElement();
    }

    private static String first(Element parent, String name) {
        return parent.getElementsByTagName(name).item(0).getTextContent();
    }

    private static boolean isListed(String text) {
        return NOT_RUN.keySet().stream().anyMatch(text::startsWith);
    }

    private static ManualBlock readmeJava(int index) {
        return blocks.stream()
                .filter(block ->
                        block.page().equals("README.md") && block.language().equals("java"))
                .toList()
                .get(index);
    }

    private static ManualFolder newFolder() throws IOException {
        return new ManualFolder(Files.createTempDirectory(scratch, "block"));
    }
}
