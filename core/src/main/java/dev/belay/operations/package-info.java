/** Search, replay, discard, pause and status. */
@NullMarked
package dev.belay.operations;

import org.jspecify.annotations.NullMarked;
