package dev.belay.internal.access;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The client on whose behalf the current thread works.
 *
 * @param name such as {@code admin.token}, {@code key:NAME}, {@code user:NAME} or {@code
 *     portal:TENANT}
 * @param id the id of an API key or a user, whose names need not be unique
 * @param peer the client's IP address
 * @param canReadPayloads whether the client may read bodies, headers and responses
 * @param canReadSecrets whether the client may read signing secrets, custom headers and credentials
 */
public record Actor(
    String name,
    @Nullable String id,
    @Nullable String peer,
    boolean canReadPayloads,
    boolean canReadSecrets) {
  /** Replaces a text that the actor may not read. */
  public static final String HIDDEN = "(hidden)";

  /** The program that embeds Belay as a library. */
  public static final Actor APPLICATION = new Actor("application", null, null, true, true);

  private static final ScopedValue<Actor> CURRENT = ScopedValue.newInstance();

  /** Returns the actor of the enclosing {@link #call}, or else {@link #APPLICATION}. */
  public static Actor getCurrent() {
    return CURRENT.orElse(APPLICATION);
  }

  /** Runs {@code task} with this as the current actor. */
  public <T> T call(Supplier<T> task) {
    return ScopedValue.where(CURRENT, this).call(task::get);
  }
}
