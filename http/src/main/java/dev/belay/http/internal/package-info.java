/** The event loops that the HTTP server and client share. */
@NullMarked
package dev.belay.http.internal;

import org.jspecify.annotations.NullMarked;
