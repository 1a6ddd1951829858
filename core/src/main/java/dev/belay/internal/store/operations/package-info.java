/** Search queries and the tables of bulk actions. */
@NullMarked
package dev.belay.internal.store.operations;

import org.jspecify.annotations.NullMarked;
