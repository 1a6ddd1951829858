/** The PostgreSQL implementation of the database and the cluster. */
@NullMarked
package dev.belay.internal.store.postgres;

import org.jspecify.annotations.NullMarked;
