/** Shares connections and memory fairly between tenants. */
@NullMarked
package dev.belay.internal.dispatch.tenant;

import org.jspecify.annotations.NullMarked;
