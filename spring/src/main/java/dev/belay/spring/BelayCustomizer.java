package dev.belay.spring;

import dev.belay.BelayBuilder;

/**
 * Customizes the {@link BelayBuilder}. Beans of this type are applied after the properties and the
 * annotated handlers.
 */
@FunctionalInterface
public interface BelayCustomizer {
  /**
   * Changes {@code builder} once, before Belay is built. It must not call {@code build} or {@code
   * start}.
   */
  void customize(BelayBuilder builder);
}
