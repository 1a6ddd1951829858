package dev.belay.model;

import java.util.Optional;

/**
 * An enum whose constants appear outside the process: in the database, the configuration, an API, a
 * metric or a log field. A constant may be renamed, but its external name must never change.
 */
public interface ExternallyNamed {
  /** Returns the spelling of this constant outside the process. */
  String getExternalName();

  /** Returns the constant of {@code type} with {@code externalName}, which is case-sensitive. */
  static <E extends Enum<E> & ExternallyNamed> Optional<E> findConstant(
      Class<E> type, String externalName) {
    for (E constant : type.getEnumConstants()) {
      if (constant.getExternalName().equals(externalName)) {
        return Optional.of(constant);
      }
    }
    return Optional.empty();
  }
}
