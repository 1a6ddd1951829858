/** Leases and notifications between nodes. */
@NullMarked
package dev.belay.internal.store.cluster;

import org.jspecify.annotations.NullMarked;
