/** HTTP and handler targets, and the address policy. */
@NullMarked
package dev.belay.internal.destination;

import org.jspecify.annotations.NullMarked;
