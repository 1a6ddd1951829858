/** Assigns delivery queues to this node. */
@NullMarked
package dev.belay.internal.dispatch;

import org.jspecify.annotations.NullMarked;
