package dev.belay.spring;

import dev.belay.testing.DocumentedCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LibraryDocumentationTest {
  /** The imports and variables that the snippets assume. */
  private static final String SOURCE_TEMPLATE =
      """
      import dev.belay.*; import dev.belay.http.*; import dev.belay.inbox.*; import dev.belay.model.*;
      import dev.belay.model.sending.*; import dev.belay.spring.*; import java.time.*; import java.util.*;
      import org.springframework.jdbc.core.simple.*; import org.springframework.stereotype.*;
      class Manual {
        javax.sql.DataSource pool; java.sql.Connection connection; com.sun.net.httpserver.HttpServer server;
        Belay belay; BelayBuilder builder; String secret, eventId, json;
        void run() throws Exception { %s }
      }
      """;

  @TempDir Path outputDirectory;

  @Test
  void springSnippetsCompile() throws IOException {
    DocumentedCode.assertSnippetsCompile(
        DocumentedCode.findSnippets().stream()
            .filter(DocumentedCode.Snippet::requiresSpring)
            .toList(),
        SOURCE_TEMPLATE,
        outputDirectory);
  }

  /**
   * The source is a resource file, so that a refactoring tool cannot rename the released names in
   * it along with the API.
   */
  @Test
  void releasedNamesCompile() throws IOException {
    DocumentedCode.assertCompiles(
        Files.readString(Path.of("src/test/resources/released-names.txt")), outputDirectory);
  }
}
