/** The memory budget for request bodies. */
@NullMarked
package dev.belay.internal.memory;

import org.jspecify.annotations.NullMarked;
