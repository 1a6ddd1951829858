/** Reads the {@code destinations} section. */
@NullMarked
package dev.belay.internal.config.destination;

import org.jspecify.annotations.NullMarked;
