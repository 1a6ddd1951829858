/** Makes one attempt and classifies its result. */
@NullMarked
package dev.belay.internal.dispatch.attempt;

import org.jspecify.annotations.NullMarked;
