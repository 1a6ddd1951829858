package dev.belay.server.admin;

import static java.util.Objects.requireNonNull;

import dev.belay.server.http.AdminJsonMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import tools.jackson.databind.node.ObjectNode;

/**
 * Merges the OpenAPI documents of the admin API and the sending API, each of which is a resource in
 * its own package.
 */
final class OpenApiDocument {
  private OpenApiDocument() {}

  static ObjectNode loadDocument() {
    ObjectNode document = readResource("openapi.json");
    ObjectNode sendingDocument = readResource("/dev/belay/server/svix/openapi.json");
    document.withObjectProperty("paths").setAll(sendingDocument.withObjectProperty("paths"));
    sendingDocument
        .withObjectProperty("components")
        .forEachEntry((kind, components) ->
            document.withObject("/components/" + kind).setAll((ObjectNode) components));
    return document;
  }

  private static ObjectNode readResource(String name) {
    try (InputStream input =
        requireNonNull(OpenApiDocument.class.getResourceAsStream(name), name)) {
      return (ObjectNode) AdminJsonMapper.MAPPER.readTree(input);
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }
}
