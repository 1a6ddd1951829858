/** Implements the public API of {@code dev.belay.sending}. */
@NullMarked
package dev.belay.internal.sending;

import org.jspecify.annotations.NullMarked;
