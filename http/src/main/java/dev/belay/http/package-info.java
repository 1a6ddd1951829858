/** {@code Network}: the HTTP delivery client for the library. */
@NullMarked
package dev.belay.http;

import org.jspecify.annotations.NullMarked;
