package dev.belay.server.http;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;

/** An HTTP response that is ready to be sent. */
@FunctionalInterface
public interface Response {
  /** Writes and ends {@code response}. Runs on the event loop, so it must not block. */
  void sendTo(HttpServerResponse response);

  static Response of(int status, String contentType, byte[] body) {
    return response ->
        response
            .setStatusCode(status)
            .putHeader("Content-Type", contentType)
            .end(Buffer.buffer(body));
  }

  static Response ofStatus(int status) {
    return response -> response.setStatusCode(status).end();
  }

  static Response ofDownload(String fileName, byte[] body) {
    Response content = response -> response.end(Buffer.buffer(body));
    return content.asDownload(fileName);
  }

  /**
   * Adds the headers that make a browser save the body as {@code fileName}, and never render it.
   */
  default Response asDownload(String fileName) {
    return withHeader("Content-Type", "application/octet-stream")
        .withHeader("Content-Disposition", "attachment; filename=" + fileName);
  }

  default Response withHeader(String name, String value) {
    return response -> sendTo(response.putHeader(name, value));
  }
}
