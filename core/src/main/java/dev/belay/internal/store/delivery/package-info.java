/** The tables of deliveries and attempts. */
@NullMarked
package dev.belay.internal.store.delivery;

import org.jspecify.annotations.NullMarked;
