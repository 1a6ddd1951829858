/** Reads and reloads TLS certificates. */
@NullMarked
package dev.belay.http.internal.tls;

import org.jspecify.annotations.NullMarked;
