package dev.belay.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.config.yaml.NameValidator;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.store.postgres.PostgresOptions;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses {@code postgres://user:password@host:5432/name?sslmode=verify-full} and the equivalent
 * JDBC URL.
 */
public final class PostgresUrl {
  // The password extends to the last {@code @} before the host, because users often paste it
  // unescaped.
  private static final Pattern URL_PATTERN =
      Pattern.compile(
          "(?:jdbc:)?postgres(?:ql)?://(?:(?<user>[^:/?]*)(?::(?<password>.*))?@)?"
              + "(?<address>(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::\\d+)?(?:,(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::\\d+)?)*/[^?/@\\s]+)"
              + "(?:\\?(?<query>.*))?");

  private static final Pattern STRAY_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");

  public static final String EXAMPLE_URL = "postgres://user:password@host:5432/name";

  private PostgresUrl() {}

  /**
   * Returns empty if {@code text} does not have the form of a URL.
   *
   * @throws IllegalArgumentException for an unusable option, with a message that continues
   *     "database ..."
   */
  public static Optional<DatabaseLocation.Postgres> parse(String text) {
    Matcher matcher = URL_PATTERN.matcher(text.strip());
    if (!matcher.matches()) {
      return Optional.empty();
    }
    var options = new HashMap<String, Secret>();
    for (String name : List.of("user", "password")) {
      if (matcher.group(name) != null) {
        options.put(name, decodeComponent(matcher.group(name)));
      }
    }
    boolean followsPassword = false;
    for (String option : Objects.requireNonNullElse(matcher.group("query"), "").split("&", -1)) {
      if (option.isEmpty()) {
        continue;
      }
      String[] nameAndValue = option.split("=", 2);
      if (!PostgresOptions.isSupported(nameAndValue[0])) {
        // An unknown option after a password may be the rest of that password, so the message omits
        // its name.
        throw new IllegalArgumentException(
            followsPassword
                ? "has an unknown option after its password. Remove it, or write an & in the password as %26."
                : "has the option \"%s\", which the PostgreSQL JDBC driver does not support. Remove it, or use the driver's name for it."
                    .formatted(NameValidator.redactValueInKey(nameAndValue[0])));
      }
      options.put(
          nameAndValue[0], decodeComponent(nameAndValue.length == 2 ? nameAndValue[1] : ""));
      followsPassword = nameAndValue[0].endsWith("password");
    }
    return Optional.of(
        new DatabaseLocation.Postgres(
            matcher.group("address"), PostgresOptions.translate(options)));
  }

  private static Secret decodeComponent(String text) {
    return new Secret(
        URLDecoder.decode(
            STRAY_PERCENT.matcher(text).replaceAll("%25").replace("+", "%2B"), UTF_8));
  }
}
