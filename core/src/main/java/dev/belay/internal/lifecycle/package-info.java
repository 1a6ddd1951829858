/** Starting and stopping components, and the background tasks that they run. */
@NullMarked
package dev.belay.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
