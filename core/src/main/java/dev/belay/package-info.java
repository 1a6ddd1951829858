/** The library's entry points: {@code Belay} for applications, and {@code Hosted} for functions. */
@NullMarked
package dev.belay;

import org.jspecify.annotations.NullMarked;
