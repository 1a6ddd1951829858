package dev.belay;

import static java.nio.charset.StandardCharsets.UTF_8;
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
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import javax.lang.model.element.Modifier;
import javax.tools.ToolProvider;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks that the public API is documented. An override inherits its documentation. */
class JavadocTest {
  @ParameterizedTest
  @ValueSource(
      strings = {"core", "http", "aws", "azure", "observability", "telemetry", "spring", "test"})
  void publicTypesAndMembersHaveJavadoc(String module) throws IOException {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var undocumentedNames = new ArrayList<String>();
    try (var fileManager = compiler.getStandardFileManager(null, null, UTF_8)) {
      var sources = fileManager.getJavaFileObjectsFromPaths(listApiSources(module));
      var task = (JavacTask) compiler.getTask(null, fileManager, null, null, null, sources);
      for (CompilationUnitTree unit : task.parse()) {
        for (Tree type : unit.getTypeDecls()) {
          var path = new TreePath(new TreePath(unit), type);
          collectUndocumented(Trees.instance(task), path, "", undocumentedNames);
        }
      }
    }

    assertThat(undocumentedNames).isEmpty();
  }

  private static List<Path> listApiSources(String module) throws IOException {
    Path root = Path.of("..", module, "src/main/java");
    try (var paths = Files.walk(root)) {
      List<Path> sources =
          paths
              .filter(path -> path.toString().endsWith(".java"))
              .filter(path -> !root.relativize(path).getParent().toString().contains("internal"))
              .toList();
      assertThat(sources).isNotEmpty();
      return sources;
    }
  }

  private static void collectUndocumented(
      Trees trees, TreePath path, String namePrefix, List<String> undocumentedNames) {
    Declaration declaration =
        switch (path.getLeaf()) {
          case ClassTree type -> new Declaration(type.getSimpleName(), type.getModifiers());
          case MethodTree method -> new Declaration(method.getName(), method.getModifiers());
          case VariableTree field -> new Declaration(field.getName(), field.getModifiers());
          default -> null;
        };
    if (declaration == null || !declaration.needsJavadoc(path.getParentPath().getLeaf())) {
      return;
    }
    String name = namePrefix + declaration.name();
    if (trees.getDocComment(path) == null) {
      undocumentedNames.add(name);
    }
    if (path.getLeaf() instanceof ClassTree type) {
      for (Tree member : type.getMembers()) {
        collectUndocumented(trees, new TreePath(path, member), name + ".", undocumentedNames);
      }
    }
  }

  private record Declaration(CharSequence name, ModifiersTree modifiers) {
    boolean needsJavadoc(Tree parent) {
      return isVisible(parent)
          && modifiers.getAnnotations().stream()
              .noneMatch(annotation -> annotation.toString().equals("@Override"));
    }

    private boolean isVisible(Tree parent) {
      Set<Modifier> flags = modifiers.getFlags();
      return switch (parent.getKind()) {
        case INTERFACE, ANNOTATION_TYPE -> !flags.contains(Modifier.PRIVATE);
        default -> flags.contains(Modifier.PUBLIC) || flags.contains(Modifier.PROTECTED);
      };
    }
  }
}
