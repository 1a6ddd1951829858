package dev.belay.server.web;

import io.vertx.core.http.HttpServerRequest;
import java.util.regex.Pattern;

/** Finds the origin in the browser's address bar, which a proxy may hide from the listener. */
public final class BrowserOrigin {
  private static final Pattern ORIGIN_PATTERN =
      Pattern.compile("https?://([\\w.-]{1,253}|\\[[\\p{XDigit}:.]{2,45}])(:\\d{1,5})?");

  private BrowserOrigin() {}

  /**
   * Returns the {@code Origin} header, which a browser sends with every form POST, or else the
   * origin that {@code Host} and {@code X-Forwarded-Proto} imply. The client controls the result.
   */
  public static String resolve(HttpServerRequest request) {
    String origin = String.valueOf(request.getHeader("Origin"));
    if (isValid(origin)) {
      return origin;
    }
    boolean isSecure =
        request.isSSL()
            || String.valueOf(request.getHeader("X-Forwarded-Proto")).startsWith("https");
    return (isSecure ? "https://" : "http://") + request.getHeader("Host");
  }

  public static boolean isValid(String origin) {
    return ORIGIN_PATTERN.matcher(origin).matches();
  }

  public static boolean isSecure(HttpServerRequest request) {
    return isSecure(resolve(request));
  }

  public static boolean isSecure(String origin) {
    return origin.startsWith("https:");
  }
}
