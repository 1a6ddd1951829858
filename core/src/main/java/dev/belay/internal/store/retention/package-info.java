/** Deletes expired rows. */
@NullMarked
package dev.belay.internal.store.retention;

import org.jspecify.annotations.NullMarked;
