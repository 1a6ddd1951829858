package dev.belay.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Percent-encodes the parts of a URL. */
public final class UrlEncoding {
  private UrlEncoding() {}

  public static String encodePathSegment(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  /** Returns {@code path} followed by {@code query}, sorted by name. */
  public static String buildUrl(String path, Map<String, String> query) {
    var url = new StringJoiner("&", path + "?", "").setEmptyValue(path);
    new TreeMap<>(query)
        .forEach((name, value) -> url.add(name + "=" + URLEncoder.encode(value, UTF_8)));
    return url.toString();
  }
}
