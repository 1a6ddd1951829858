package dev.belay.internal.access;

import dev.belay.model.ExternallyNamed;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What an API key or a signed-in user may do. No role includes one that is declared after it. */
public enum Role implements ExternallyNamed {
  METRICS("metrics"),
  VIEWER("viewer"),
  OPERATOR("operator"),
  PUBLISHER("publisher"),
  CONSUMER("consumer"),
  ADMIN("admin");

  private final String externalName;

  Role(String externalName) {
    this.externalName = externalName;
  }

  /** Ignores case and surrounding whitespace. */
  public static Optional<Role> parse(String name) {
    return ExternallyNamed.findConstant(Role.class, name.strip().toLowerCase(Locale.ROOT));
  }

  public static String formatNames() {
    return Stream.of(values()).map(Role::getExternalName).collect(Collectors.joining(", "));
  }

  @Override
  public String getExternalName() {
    return externalName;
  }

  @Override
  public String toString() {
    return externalName;
  }
}
