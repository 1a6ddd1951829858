/** Provider definitions: request variants, event identity and handshakes. */
@NullMarked
package dev.belay.internal.provider;

import org.jspecify.annotations.NullMarked;
