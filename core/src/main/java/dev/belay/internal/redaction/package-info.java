/** Removes from query results the payloads and secrets that the current actor may not read. */
@NullMarked
package dev.belay.internal.redaction;

import org.jspecify.annotations.NullMarked;
