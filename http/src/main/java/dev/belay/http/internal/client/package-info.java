/** The delivery client. */
@NullMarked
package dev.belay.http.internal.client;

import org.jspecify.annotations.NullMarked;
