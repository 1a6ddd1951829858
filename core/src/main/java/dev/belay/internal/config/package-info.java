/** Reads and validates the top-level settings. */
@NullMarked
package dev.belay.internal.config;

import org.jspecify.annotations.NullMarked;
