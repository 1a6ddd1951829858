/** Counts and stores traffic. */
@NullMarked
package dev.belay.internal.metrics;

import org.jspecify.annotations.NullMarked;
