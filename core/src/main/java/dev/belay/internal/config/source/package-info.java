/** Reads the {@code sources} section and the provider presets. */
@NullMarked
package dev.belay.internal.config.source;

import org.jspecify.annotations.NullMarked;
