/** Creates, starts and stops the engine's components. */
@NullMarked
package dev.belay.internal.runtime;

import org.jspecify.annotations.NullMarked;
