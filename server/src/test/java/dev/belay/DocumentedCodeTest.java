package dev.belay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.testing.DocumentedCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compiles the Java code in the documentation, and so fails if a released API name changes. The
 * snippets that need Spring are compiled by the spring module's tests.
 */
class DocumentedCodeTest {
  /** Declares the imports and variables that the snippets omit. */
  private static final String SNIPPET_TEMPLATE =
      """
      import dev.belay.*;
      import dev.belay.aws.*;
      import dev.belay.azure.*;
      import dev.belay.http.*;
      import dev.belay.inbox.*;
      import dev.belay.model.*;
      import dev.belay.model.sending.*;
      import dev.belay.relay.*;
      import java.time.*;
      import java.util.*;

      class Snippets {
        static class Orders implements TransactionalHandler {
          public String handle(Message message, java.sql.Connection connection) { return null; }
          void markPaid(java.sql.Connection connection, String body) {}
        }

        javax.sql.DataSource pool;
        java.sql.Connection connection;
        com.sun.net.httpserver.HttpServer server;
        java.net.http.HttpHeaders headers;
        Belay belay;
        BelayBuilder builder;
        Orders orders;
        String secret, eventId, json, body;

        void run() throws Exception {
          %s
        }
      }
      """;

  @TempDir Path outputDirectory;

  @Test
  void snippetsCompile() throws IOException {
    DocumentedCode.assertSnippetsCompile(
        DocumentedCode.findSnippets().stream()
            .filter(snippet -> !snippet.requiresSpring())
            .toList(),
        SNIPPET_TEMPLATE,
        outputDirectory);
  }

  @Test
  void exampleTestsRunEverySnippetOfLibraryGuides() throws IOException {
    assertThat(DocumentedCode.findSnippets())
        .filteredOn(
            snippet -> snippet.page().getFileName().toString().matches("(library.*|testing)\\.md"))
        .isEmpty();
  }

  @Test
  void standaloneExamplesCompile() throws IOException {
    List<Path> examples = DocumentedCode.findStandaloneExamples();
    assertThat(examples).isNotEmpty();
    examples.forEach(example -> DocumentedCode.assertCompiles(example, outputDirectory));
  }

  /**
   * The Java source is in a .txt resource, so that a refactoring tool cannot rename its identifiers
   * along with the API.
   */
  @Test
  void releasedNamesCompile() throws IOException {
    DocumentedCode.assertCompiles(
        Files.readString(Path.of("src/test/resources/released-names.txt")), outputDirectory);
  }
}
