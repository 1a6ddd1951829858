package dev.belay.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Finds the Java code in the README, {@code docs} and {@code examples}, and compiles it. */
public final class DocumentedCode {
  private static final Path REPOSITORY = Path.of("..");
  private static final Pattern JAVA_BLOCK = Pattern.compile("(?s)```java\\s*\\n(.*?)```");
  private static final Pattern SPRING_NAME =
      Pattern.compile("@(Service|Component|Bean)\\b|Webhook(Handler|Outbox|Inbox)|BelayCustomizer");

  /** A Java code block of the Markdown file {@code page}. */
  public record Snippet(Path page, String code) {
    /**
     * Returns whether the snippet uses Spring. If so, the spring module's test compiles it;
     * otherwise the server module's test does.
     */
    public boolean requiresSpring() {
      return SPRING_NAME.matcher(code).find();
    }
  }

  private DocumentedCode() {}

  /** Returns every Markdown file of the user documentation. */
  public static List<Path> findPages() throws IOException {
    var pages = new ArrayList<Path>();
    Stream.of("README.md", "CHANGELOG.md", "CONTRIBUTING.md")
        .map(REPOSITORY::resolve)
        .forEach(pages::add);
    pages.addAll(findFiles("docs", ".md"));
    pages.addAll(findFiles("examples", ".md"));
    return pages;
  }

  /** Returns the snippets that no example test runs, which are only compiled. */
  public static List<Snippet> findSnippets() throws IOException {
    var exampleCode = new StringBuilder();
    for (String module : List.of("observability", "server", "test")) {
      for (Path file : findFiles(module + "/src/test/java", ".java")) {
        if (file.getFileName().toString().contains("Example")) {
          exampleCode.append(removeWhitespace(Files.readString(file)));
        }
      }
    }
    var snippets = new ArrayList<Snippet>();
    for (Path page : findPages()) {
      JAVA_BLOCK
          .matcher(Files.readString(page))
          .results()
          .forEach(block -> snippets.add(new Snippet(page, block.group(1))));
    }
    snippets.removeIf(snippet -> exampleCode.indexOf(removeWhitespace(snippet.code())) >= 0);
    return snippets;
  }

  /** Also removes line comments, which the formatter rewraps. */
  private static String removeWhitespace(String code) {
    return code.replaceAll("(?m)^ *//.*", "").replaceAll("\\s", "");
  }

  /**
   * Returns the single-file examples. Examples that have a {@code src} directory are excluded,
   * because Maven compiles them.
   */
  public static List<Path> findStandaloneExamples() throws IOException {
    return findFiles("examples", ".java").stream()
        .filter(file -> !file.toString().matches(".*[/\\\\](src|target)[/\\\\].*"))
        .toList();
  }

  /**
   * Compiles each snippet as a block of its own.
   *
   * @param template a compilation unit with {@code %s} in a method body
   */
  public static void assertSnippetsCompile(
      List<Snippet> snippets, String template, Path outputDirectory) throws IOException {
    var blocks = new StringBuilder();
    snippets.forEach(snippet -> blocks.append("{\n").append(snippet.code()).append("}\n"));
    assertCompiles(template.formatted(blocks), outputDirectory);
  }

  /** Compiles {@code source}, which has no public class, against the test class path. */
  public static void assertCompiles(String source, Path outputDirectory) throws IOException {
    assertCompiles(
        Files.writeString(outputDirectory.resolve("Source.java"), source), outputDirectory);
  }

  public static void assertCompiles(Path sourceFile, Path outputDirectory) {
    var errors = new ByteArrayOutputStream();
    String[] arguments = {
      "-proc:none", "-encoding", "UTF-8", "-d", outputDirectory.toString(), sourceFile.toString()
    };
    int status = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments);
    assertThat(status).as(errors.toString(UTF_8)).isZero();
  }

  private static List<Path> findFiles(String directory, String suffix) throws IOException {
    try (Stream<Path> files = Files.walk(REPOSITORY.resolve(directory))) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }
}
