/** The event store's facade. Only this package and its subpackages contain SQL. */
@NullMarked
package dev.belay.internal.store;

import org.jspecify.annotations.NullMarked;
