/** The records that are passed to the event store. */
@NullMarked
package dev.belay.internal.event;

import org.jspecify.annotations.NullMarked;
