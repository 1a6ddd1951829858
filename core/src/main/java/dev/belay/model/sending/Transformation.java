package dev.belay.model.sending;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The script that rewrites each request to an endpoint.
 *
 * @param code JavaScript that declares {@code handler(webhook)}, or null if there is no script
 * @param variables what the script gets as {@code webhook.env}
 * @param updatedAt null if the transformation has never been saved. It is ignored in an update.
 */
public record Transformation(
    @Nullable String code,
    boolean enabled,
    Map<String, String> variables,
    @Nullable Instant updatedAt) {
  /** The transformation of a new endpoint. */
  public static final Transformation NONE = new Transformation(null, false, Map.of(), null);

  /** Returns an enabled transformation with no variables. */
  public static Transformation of(String code) {
    return new Transformation(code, true, Map.of(), null);
  }

  /** Omits the code and the variables, which may hold secrets. */
  @Override
  public String toString() {
    return "Transformation[enabled=" + enabled + "]";
  }
}
