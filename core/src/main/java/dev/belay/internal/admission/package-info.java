/** Applies backpressure before the commit, and records rejected requests. */
@NullMarked
package dev.belay.internal.admission;

import org.jspecify.annotations.NullMarked;
