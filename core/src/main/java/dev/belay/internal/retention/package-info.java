/** Deletes data that is older than the retention period. */
@NullMarked
package dev.belay.internal.retention;

import org.jspecify.annotations.NullMarked;
