/** Schedules the attempts of one delivery queue. */
@NullMarked
package dev.belay.internal.dispatch.queue;

import org.jspecify.annotations.NullMarked;
