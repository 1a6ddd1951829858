/** The ingress listener. */
@NullMarked
package dev.belay.http.internal.server;

import org.jspecify.annotations.NullMarked;
