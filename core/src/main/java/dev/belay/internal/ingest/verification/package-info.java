/** Verifies requests, responds to handshakes, and re-signs stored events. */
@NullMarked
package dev.belay.internal.ingest.verification;

import org.jspecify.annotations.NullMarked;
