package dev.belay.spi;

import java.util.List;
import java.util.Optional;

/**
 * A kind of destination, such as a URL or an SQS queue: how it is configured, and how messages are
 * sent to it.
 *
 * <p>List an implementation in {@code META-INF/services/dev.belay.spi.DestinationType}, or pass it
 * to {@code BelayBuilder.destinationType}. Belay instantiates every installed type at startup, so a
 * type and its transport must not load a client library until the first message is sent.
 *
 * @param <T> the parsed settings of one destination
 */
public interface DestinationType<T extends Target> {
  /**
   * Returns the configuration key that selects this type, such as {@code sqs}. The type's targets
   * and transport have the same name.
   */
  String getName();

  /**
   * Returns the keys that a destination of this type may have, besides {@link #getName} and those
   * that all destinations have.
   */
  default List<String> getKeys() {
    return List.of();
  }

  /**
   * Returns the keys of this type's nested maps, from which Spring's relaxed property names are
   * resolved.
   */
  default List<String> getNestedKeys() {
    return List.of();
  }

  /**
   * Returns whether this type is configured under {@code alerts.channels} instead of {@code
   * destinations}.
   */
  default boolean isAlertChannel() {
    return false;
  }

  /**
   * Parses one destination's settings, and reports every error to {@code destination}.
   *
   * @return the target, which may be empty only if an error was reported
   */
  Optional<T> parseTarget(ConfigSection destination);

  /** Returns the settings that apply to {@code target} unless its destination overrides them. */
  default DestinationDefaults getDefaults(T target) {
    return DestinationDefaults.STANDARD;
  }

  /**
   * Creates the transport that all destinations of this type share. Belay calls this once, unless
   * the application passed its own transport, and closes the result if it is {@link AutoCloseable}.
   *
   * @return the transport, or empty if the application must pass one
   */
  Optional<Transport> createTransport(TransportContext context);
}
