package dev.belay.cli.client;

import java.io.IOException;
import java.io.InputStream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** An HTTP response whose {@code body} has not been read yet, and can be read only once. */
public record ListenerResponse(
    ListenerClient client, int status, long contentLength, InputStream body) {
  public boolean isSuccessful() {
    return status / 100 == 2;
  }

  public byte[] readBytes() {
    try (body) {
      return body.readAllBytes();
    } catch (IOException exception) {
      throw client.createConnectionException(exception);
    }
  }

  /** Reads the body as JSON. Returns a missing node if it is not valid JSON. */
  public JsonNode readJson() {
    try {
      return JsonMapper.shared().readTree(readBytes());
    } catch (JacksonException exception) {
      return MissingNode.getInstance();
    }
  }
}
