package dev.belay.azure;

import com.microsoft.azure.functions.HttpRequestMessage;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * Reconstructs the original HTTP request from the message that the Functions host passes to a
 * function.
 */
final class FunctionRequestMapper {
  /**
   * The header in which an API gateway in front of the function app preserves the original content
   * type.
   */
  private static final String ORIGINAL_CONTENT_TYPE_HEADER = "belay-content-type";

  private FunctionRequestMapper() {}

  /**
   * Thrown if the original request cannot be reconstructed, so that an altered request is never
   * stored.
   */
  static final class AlteredRequestException extends Exception {
    private static final long serialVersionUID = 1;

    final int status;

    AlteredRequestException(int status, String reason) {
      super(reason);
      this.status = status;
    }
  }

  static URI getUri(HttpRequestMessage<?> message) throws AlteredRequestException {
    try {
      return message.getUri();
    } catch (IllegalArgumentException exception) {
      throw new AlteredRequestException(400, "the URL has characters that must be percent-encoded");
    }
  }

  static Headers copyHeaders(HttpRequestMessage<?> message) {
    return Headers.copyOf(message.getHeaders().entrySet());
  }

  /** Restores the content type that a gateway replaced to make the host pass the body as bytes. */
  static Headers restoreContentType(Headers headers) {
    String contentType = headers.getFirst(ORIGINAL_CONTENT_TYPE_HEADER);
    return contentType == null
        ? headers.without("content-type"::equalsIgnoreCase)
        : headers.with("content-type", contentType);
  }

  static Request toRequest(HttpRequestMessage<?> message, Headers headers, byte[] body)
      throws AlteredRequestException {
    String contentLength = headers.getFirst("content-length");
    if (contentLength == null
        && body.length == 0
        && headers.getFirst("transfer-encoding") != null) {
      throw new AlteredRequestException(
          411, "Azure Functions drops a body that has no Content-Length");
    }
    // The host drops a byte-order mark and replaces undecodable bytes. A length mismatch detects
    // that.
    if (contentLength != null && !contentLength.strip().matches("0*" + body.length)) {
      throw new AlteredRequestException(
          415, "Azure Functions altered the body, which is not plain UTF-8");
    }
    return new Request(
        message.getHttpMethod().name(),
        getUri(message).getRawQuery(),
        headers,
        body,
        findPeerAddress(headers));
  }

  /**
   * Returns the last {@code X-Forwarded-For} entry, which Azure's front end appends. A function has
   * no access to the socket.
   */
  private static @Nullable String findPeerAddress(Headers headers) {
    String forwardedFor = headers.getFirst("x-forwarded-for");
    return forwardedFor == null
        ? null
        : forwardedFor.substring(forwardedFor.lastIndexOf(',') + 1).strip();
  }
}
