/** A source's compiled definition, limits and responses. */
@NullMarked
package dev.belay.internal.ingest.source;

import org.jspecify.annotations.NullMarked;
