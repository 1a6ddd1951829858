/** The interfaces that a transport module implements. They are not yet stable. */
@NullMarked
package dev.belay.spi;

import org.jspecify.annotations.NullMarked;
