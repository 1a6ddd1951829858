/** Implements the public API of {@code dev.belay.monitoring}. */
@NullMarked
package dev.belay.internal.monitoring;

import org.jspecify.annotations.NullMarked;
