package dev.belay.internal.destination;

import dev.belay.spi.Target;
import org.jspecify.annotations.Nullable;

/**
 * The target of one attempt whose script has changed the URL or has set headers.
 *
 * @param target the URL and the headers to send
 * @param addressPolicy null if {@code target} has the origin of {@code configuredTarget}, and
 *     otherwise the addresses that its host may have
 */
public record RewrittenHttpTarget(
    HttpReceiver configuredTarget, HttpReceiver target, @Nullable AddressPolicy addressPolicy)
    implements Target {
  /**
   * Returns whether {@code target} is not at the origin that its destination is configured with.
   */
  public static boolean isOtherOrigin(Target target) {
    return target instanceof RewrittenHttpTarget rewritten && rewritten.addressPolicy != null;
  }

  @Override
  public String getTypeName() {
    return HttpTarget.TYPE_NAME;
  }

  @Override
  public String describe() {
    return target.describe();
  }
}
