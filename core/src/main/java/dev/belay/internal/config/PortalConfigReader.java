package dev.belay.internal.config;

import dev.belay.internal.config.yaml.ConfigNode;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.internal.text.LogSanitizer;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads {@code outbound.portal}. */
final class PortalConfigReader {
  private static final int MAX_NAME_LENGTH = 100;

  /** Proxies reject a response whose headers exceed a few kilobytes. */
  private static final int MAX_TOTAL_ORIGIN_LENGTH = 1500;

  /** The origins that a Content Security Policy can express. It has no syntax for IPv6. */
  private static final Pattern ORIGIN_PATTERN =
      Pattern.compile(
          "https?://(\\*\\.(?=[^.]+\\.))?[a-z0-9-]++(\\.[a-z0-9-]++)*+(:(\\d{1,5}|\\*))?");

  private PortalConfigReader() {}

  static PortalConfig read(ConfigNode node) {
    node.allowKeys("name", "logo", "color", "theme", "embed-origins");
    return new PortalConfig(
        node.get("name").parseWith(PortalConfigReader::validateName).orElse(null),
        node.get("logo").parseWith(PortalConfigReader::parseLogo).orElse(null),
        node.get("color")
            .parseAs(PortalConfig::parseColor, "a hexadecimal color in quotes, such as \"#0a7d5a\"")
            .orElse(null),
        node.get("theme").asEnum(PortalConfig.Theme.class).orElse(PortalConfig.Theme.AUTO),
        readOrigins(node.get("embed-origins")));
  }

  private static String validateName(String name) {
    if (name.length() > MAX_NAME_LENGTH) {
      throw new IllegalArgumentException("can have at most " + MAX_NAME_LENGTH + " characters.");
    }
    return name;
  }

  private static PortalConfig.Logo parseLogo(String text) {
    HttpUrl url = HttpUrl.parse(text);
    String origin = (url.secure() ? "https://" : "http://") + url.getAuthority();
    if (url.credentials() != null
        || !ORIGIN_PATTERN.matcher(origin.toLowerCase(Locale.ROOT)).matches()) {
      throw new IllegalArgumentException(
          "must be a public image's URL with a host name and no credentials, such as https://example.com/logo.svg.");
    }
    return new PortalConfig.Logo(origin + url.requestTarget(), origin);
  }

  /** One item may have several origins, as the value of an environment variable does. */
  private static List<String> readOrigins(ConfigNode node) {
    List<String> origins =
        node
            .mapItems(item ->
                item.parseWith(text ->
                    Stream.of(text.split("[,\\s]+")).map(PortalConfigReader::parseOrigin).toList()))
            .stream()
            .flatMap(List::stream)
            .distinct()
            .toList();
    if (String.join(" ", origins).length() > MAX_TOTAL_ORIGIN_LENGTH) {
      node.reportError(
          "can have at most %d characters in total. Use a wildcard, such as https://*.example.com."
              .formatted(MAX_TOTAL_ORIGIN_LENGTH));
    }
    return origins;
  }

  private static String parseOrigin(String text) {
    String origin = text.toLowerCase(Locale.ROOT).replaceFirst("/$", "");
    if (!ORIGIN_PATTERN.matcher(origin).matches()) {
      throw new IllegalArgumentException(
          "has \"%s\", but an origin is a scheme, an ASCII host name and an optional port, with no path, such as https://app.example.com or https://*.example.com."
              .formatted(LogSanitizer.sanitize(text.replaceFirst("[^/]*@", ""), 100)));
    }
    return origin;
  }
}
