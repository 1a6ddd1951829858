/** Spans in the traces of an application that embeds Belay. */
@NullMarked
package dev.belay.internal.tracing;

import org.jspecify.annotations.NullMarked;
