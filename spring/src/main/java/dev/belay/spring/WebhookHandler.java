package dev.belay.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Registers a bean's method as a destination, configured by {@code belay.destinations.NAME}.
 *
 * <p>The method may take {@code Message}, {@code Event}, {@code EventId}, {@code Headers}, {@code
 * Connection}, the body as {@code byte[]} or {@code String}, and any other type, which is
 * deserialized from the JSON body. It returns {@code void}, or the business outcome as a string or
 * an enum. Any exception except {@code PermanentFailureException} causes a retry.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface WebhookHandler {
  /**
   * The destination's name. The inbox records processed events under this name, so keep it stable.
   */
  String value();

  /**
   * The event types to handle, where {@code *} matches any text. By default, all types are handled.
   */
  String[] types() default {};

  /**
   * Whether the method runs in a Spring transaction that commits exactly once for each event. If
   * false, it runs at least once and holds no connection.
   */
  boolean transactional() default true;
}
