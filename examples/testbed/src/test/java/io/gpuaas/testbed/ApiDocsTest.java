package io.gpuaas.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever a user of the library can name has a doc comment, unless it overrides something. */
class ApiDocsTest {
    private static final Path ROOT = Path.of("../..");
    private static final Pattern EXPORT = Pattern.compile("exports\\s+([\\w.]+)\\s*;");

    @Test
    void everyMemberOfTheApiHasADocComment() throws IOException {
        List<Path> sources = apiSources();

        assertThat(sources).hasSizeGreaterThan(100);
        assertThat(undocumented(sources)).isEmpty();
    }

    @Test
    void onlyWhatAUserCanNameNeedsOne(@TempDir Path folder) throws IOException {
        Path source = Files.writeString(folder.resolve("A.java"), """
                /** Documented. */
                public class A {
                    protected int field;
                    public A() {}
                    void hidden() {}
                    @Override public String toString() { return ""; }
                    public enum E { CONSTANT }
                    /** Documented. */
                    public interface I { void implicit(); private void helper() {} }
                    static class Hidden { public void unreachable() {} }
                }
                """);

        assertThat(undocumented(List.of(source)))
                .containsExactly(
                        "A.java:3 field", "A.java:4 <init>", "A.java:7 E", "A.java:7 CONSTANT", "A.java:9 implicit");
    }

    /** The files of the packages exported to everyone, and of the adapter, which is no module. */
    private static List<Path> apiSources() throws IOException {
        List<Path> sources = new ArrayList<>();
        for (String module : List.of("model", "metrics", "allocation", "cost")) {
            Path java = ROOT.resolve("gpuaas-" + module + "/src/main/java");
            Matcher export = EXPORT.matcher(Files.readString(java.resolve("module-info.java")));
            while (export.find()) {
                sources.addAll(javaFiles(java.resolve(export.group(1).replace('.', '/')), 1));
            }
        }
        sources.addAll(javaFiles(ROOT.resolve("gpuaas-k8s-adapter/src/main/java"), Integer.MAX_VALUE));
        sources.removeIf(file -> file.getParent().endsWith("adapter/internal"));
        return sources;
    }

    private static List<Path> javaFiles(Path folder, int depth) throws IOException {
        try (Stream<Path> files = Files.walk(folder, depth)) {
            return files.filter(file -> file.toString().endsWith(".java"))
                    .sorted()
                    .toList();
        }
    }

    private static List<String> undocumented(List<Path> sources) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
            JavacTask task = (JavacTask) compiler.getTask(
                    null, files, null, List.of("-proc:none"), null, files.getJavaFileObjectsFromPaths(sources));
            List<String> missing = new ArrayList<>();
            for (CompilationUnitTree unit : task.parse()) {
                for (Tree type : unit.getTypeDecls()) {
                    visit(Trees.instance(task), new TreePath(new TreePath(unit), type), missing);
                }
            }
            return missing;
        }
    }

    private static void visit(Trees trees, TreePath path, List<String> missing) {
        if (path.getLeaf() instanceof ClassTree type && isApi(path, type.getModifiers())) {
            check(trees, path, type.getSimpleName(), missing);
            type.getMembers().forEach(member -> visit(trees, new TreePath(path, member), missing));
        } else if (path.getLeaf() instanceof MethodTree method && isApi(path, method.getModifiers())) {
            check(trees, path, method.getName(), missing);
        } else if (path.getLeaf() instanceof VariableTree field && isApi(path, field.getModifiers())) {
            check(trees, path, field.getName(), missing);
        }
    }

    private static boolean isApi(TreePath path, ModifiersTree modifiers) {
        if (modifiers.getAnnotations().stream()
                .anyMatch(
                        annotation -> annotation.getAnnotationType().toString().equals("Override"))) {
            return false;
        }
        Set<Modifier> flags = modifiers.getFlags();
        Tree.Kind owner = path.getParentPath().getLeaf().getKind();
        return (owner == Tree.Kind.INTERFACE || owner == Tree.Kind.ANNOTATION_TYPE)
                ? !flags.contains(Modifier.PRIVATE)
                : flags.contains(Modifier.PUBLIC) || flags.contains(Modifier.PROTECTED);
    }

    private static void check(Trees trees, TreePath path, CharSequence name, List<String> missing) {
        String comment = trees.getDocComment(path);
        if (comment == null || comment.isBlank()) {
            CompilationUnitTree unit = path.getCompilationUnit();
            long line =
                    unit.getLineMap().getLineNumber(trees.getSourcePositions().getStartPosition(unit, path.getLeaf()));
            missing.add(Path.of(unit.getSourceFile().toUri()).getFileName() + ":" + line + " " + name);
        }
    }
}
