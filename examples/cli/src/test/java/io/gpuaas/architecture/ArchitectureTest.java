package io.gpuaas.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.gpuaas.architecture.SourceFile.Literal;
import io.gpuaas.metrics.series.SampleReader;
import io.gpuaas.metrics.series.Selector;
import io.gpuaas.metrics.series.SeriesSink;
import io.gpuaas.model.time.Window;
import io.gpuaas.model.value.Internal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Option;

/** The rules of docs/architecture.md, on the main code of the library and of the command line. */
class ArchitectureTest {
    private static final String CLI = "io.gpuaas.cli";
    private static final String DIALECTS = "io.gpuaas.metrics.dialect";

    private static final List<SourceFile> LIBRARY = SourceTree.CURRENT.library();
    private static final List<SourceFile> COMMAND_LINE = SourceTree.CURRENT.commandLine();
    private static final List<SourceFile> SOURCES =
            Stream.concat(LIBRARY.stream(), COMMAND_LINE.stream()).toList();
    private static final Set<String> API_PACKAGES = SourceTree.CURRENT.apiPackages();
    private static final JavaClasses CLASSES = importMainClasses();

    /** {@code Hostname} counts where it is a label: alone, in a matcher, in a list of labels or in a template. */
    private static final Pattern VENDOR_NAME =
            Pattern.compile("nvidia[._]com|exported_|DCGM_FI|vllm:|hami\\.io|volcano\\.sh"
                    + "|^Hostname$|Hostname\\s*[=!]|[({,]\\s*Hostname\\s*[,)}]|\\.Hostname");

    private static final Pattern FLAG = Pattern.compile("(?<![\\w-])--[a-z][\\w-]*");

    /** Flags that other programs have too, and the words by which a message shows that it means such a program. */
    private static final Map<String, List<String>> FLAGS_OF_OTHER_PROGRAMS = Map.of(
            "--format", List.of("sacct"), "--namespace", List.of("kubectl", "helm"), "--replicas", List.of("kubectl"));

    /** Leaves out tests and the testbed, however they were compiled: a class counts if a main source declares it. */
    private static JavaClasses importMainClasses() {
        Set<String> declared = SOURCES.stream()
                .flatMap(file -> file.topLevelClasses().stream()
                        .flatMap(name -> Stream.of(name, "Immutable" + name))
                        .map(name -> file.packageName().replace('.', '/') + "/" + name))
                .collect(toSet());
        return new ClassFileImporter()
                .withImportOption(location ->
                        declared.contains(location.asURI().toString().replaceFirst(".*/(io/gpuaas/[\\w/]+).*", "$1")))
                .importPackages("io.gpuaas");
    }

    @Test
    void theRulesSeeEveryClass() {
        assertThat(LIBRARY).hasSizeGreaterThan(100);
        assertThat(SOURCES.stream()
                        .flatMap(file -> file.topLevelClasses().stream().map(name -> file.packageName() + "." + name))
                        .filter(name -> !CLASSES.contain(name)))
                .isEmpty();
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("io.gpuaas.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void onlyTheOneReaderReadsSamples() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "io.gpuaas.metrics.stream",
                        "io.gpuaas.metrics.series",
                        "io.gpuaas.metrics.exporter.translate",
                        CLI + "..")
                .should()
                .callMethod(SampleReader.class, "read", Selector.class, Window.class, SeriesSink.class)
                .check(CLASSES);
    }

    /** A host may load and unload the library many times. */
    @Test
    void theLibraryKeepsNothingRunning() {
        noClasses()
                .that()
                .resideOutsideOfPackage(CLI + "..")
                .should()
                .callMethod(Runtime.class, "addShutdownHook", Thread.class)
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(ThreadLocal.class, ForkJoinPool.class, Executors.class)
                .check(CLASSES);
    }

    @Test
    void theCommandLineUsesOnlyThePublicApi() {
        noClasses()
                .that()
                .resideInAPackage(CLI + "..")
                .should()
                .dependOnClassesThat(describe("are internal", ArchitectureTest::isInternal))
                .orShould()
                .accessTargetWhere(describe("the member is @Internal", ArchitectureTest::targetsInternalMember))
                .check(CLASSES);
    }

    /** javac copies a constant into the class that uses it, so only the import shows that use. */
    @Test
    void theCommandLineImportsOnlyThePublicApi() {
        assertThat(COMMAND_LINE.stream()
                        .flatMap(file -> file.imports().stream()
                                .filter(name -> isInternalPackage(name.replaceFirst("\\.[A-Z*].*", "")))
                                .map(name -> file.fileName() + " imports " + name)))
                .isEmpty();
    }

    private static boolean isInternalPackage(String name) {
        return name.startsWith("io.gpuaas.") && !name.startsWith(CLI) && !API_PACKAGES.contains(name);
    }

    private static boolean isInternal(JavaClass type) {
        JavaClass element = type.getBaseComponentType();
        return isInternalPackage(element.getPackageName())
                || element.isAnnotatedWith(Internal.class)
                || element.getEnclosingClass()
                        .filter(ArchitectureTest::isInternal)
                        .isPresent();
    }

    private static boolean targetsInternalMember(JavaAccess<?> access) {
        return access.getTarget().isAnnotatedWith(Internal.class);
    }

    @Test
    void onlyDialectsSpellVendorsNames() {
        assertThat(LIBRARY.stream()
                        .filter(file -> !file.packageName().equals(DIALECTS))
                        .flatMap(file -> file.stringLiterals().stream())
                        .filter(literal -> VENDOR_NAME.matcher(literal.text()).find())
                        .filter(literal -> !isMigResourceName(literal))
                        .map(literal -> literal.place() + " " + literal.text()))
                .as("literals that belong in %s", DIALECTS)
                .isEmpty();
    }

    /** {@code MigProfile.resourceName} is documented API, and its module lies below the dialects. */
    private static boolean isMigResourceName(Literal literal) {
        return literal.place().startsWith("MigProfile.java:") && literal.text().equals("nvidia.com/mig-");
    }

    /** A flag means nothing to someone who embeds the library. A message names the Java method instead. */
    @Test
    void theLibraryNamesNoFlagOfTheCommandLine() {
        Set<String> flags = CLASSES.stream()
                .flatMap(type -> type.getMembers().stream())
                .flatMap(member -> member.tryGetAnnotationOfType(Option.class).stream())
                .flatMap(option -> Stream.of(option.names()))
                .collect(toSet());

        assertThat(flags).contains("--prometheus");
        assertThat(LIBRARY.stream()
                        .flatMap(file -> file.stringLiterals().stream())
                        .flatMap(literal -> FLAG.matcher(literal.text())
                                .results()
                                .map(MatchResult::group)
                                .filter(flag -> flags.contains(flag) && !isOfAnotherProgram(flag, literal))
                                .map(flag -> literal.place() + " " + flag)))
                .isEmpty();
    }

    private static boolean isOfAnotherProgram(String flag, Literal literal) {
        return FLAGS_OF_OTHER_PROGRAMS.getOrDefault(flag, List.of()).stream()
                .anyMatch(literal.concatenation()::contains);
    }

    @Test
    void eachPackageSaysInASentenceWhatItIsFor() {
        Set<String> described = SOURCES.stream()
                .filter(file -> file.fileName().equals("package-info.java"))
                .filter(file -> file.docComment(file.unit().getPackage()).matches("(?s)\\S+\\s.*\\.(\\s.*)?"))
                .map(SourceFile::packageName)
                .collect(toSet());

        assertThat(SOURCES.stream().map(SourceFile::packageName).distinct().filter(name -> !described.contains(name)))
                .as("packages with no sentence in a package-info.java")
                .isEmpty();
    }

    @Test
    void noTwoTopLevelClassesOfTheLibraryShareAName() {
        Map<String, List<JavaClass>> byName = CLASSES.stream()
                .filter(type -> type.isTopLevelClass() && !type.getPackageName().startsWith(CLI))
                .collect(groupingBy(JavaClass::getSimpleName));

        assertThat(byName.values().stream().filter(namesakes -> namesakes.size() > 1))
                .isEmpty();
    }
}
