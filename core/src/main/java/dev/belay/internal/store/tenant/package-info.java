/** The tables of tenants, endpoints, event types and tokens. */
@NullMarked
package dev.belay.internal.store.tenant;

import org.jspecify.annotations.NullMarked;
