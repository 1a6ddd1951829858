/** Creates events from a verified request, with their deduplication keys and routes. */
@NullMarked
package dev.belay.internal.ingest.event;

import org.jspecify.annotations.NullMarked;
