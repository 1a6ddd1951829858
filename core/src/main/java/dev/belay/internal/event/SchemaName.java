package dev.belay.internal.event;

import dev.belay.internal.text.LogSanitizer;
import java.util.regex.Pattern;

/** The PostgreSQL schema that holds Belay's tables. It is validated, so it is safe in SQL text. */
public record SchemaName(String value) {
  private static final Pattern IDENTIFIER_PATTERN =
      Pattern.compile("(?!pg_|information_schema$)[a-z_][a-z0-9_]{0,62}");

  public static final String FORMAT_DESCRIPTION =
      "1 to 63 lower-case letters, digits and underscores that do not start with a digit or pg_";

  public static final SchemaName DEFAULT = new SchemaName("belay");

  public SchemaName {
    if (!isValid(value)) {
      throw new IllegalArgumentException(
          "database-schema is \"%s\", and must be %s."
              .formatted(LogSanitizer.sanitize(value, 70), FORMAT_DESCRIPTION));
    }
  }

  public static boolean isValid(String value) {
    return IDENTIFIER_PATTERN.matcher(value).matches();
  }

  /** Returns the name in double quotes, since it may be a reserved word such as {@code order}. */
  public String toSql() {
    return '"' + value + '"';
  }

  @Override
  public String toString() {
    return value;
  }
}
