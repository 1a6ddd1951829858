/** The meters. Not part of the public API. */
@NullMarked
package dev.belay.observability.internal;

import org.jspecify.annotations.NullMarked;
