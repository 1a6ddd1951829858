package dev.belay.server.web;

import dev.belay.server.http.HttpStatusException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Creates the error page for a failed request. Portal pages disclose no details about the server.
 */
final class ErrorPages {
  private ErrorPages() {}

  static PageResponse.Page createPage(
      WebApp webApp, HttpStatusException error, @Nullable String selector) {
    boolean isPortal = webApp == WebApp.PORTAL;
    String message =
        switch (error.getType()) {
          case UNKNOWN_PATH, UNKNOWN_METHOD -> "There is no such page.";
          case FORBIDDEN ->
              isPortal ? "Your portal link does not permit that action." : error.getMessage();
          case UNAVAILABLE ->
              "Try again in a moment" + (isPortal ? "." : ": " + error.getMessage());
          default -> error.getMessage();
        };
    return new PageResponse.Page(
            error.getStatus(),
            "error",
            Map.of("webApp", webApp, "status", error.getStatus(), "message", message))
        .with("selector", selector);
  }
}
