/** The SQLite implementation of the database. */
@NullMarked
package dev.belay.internal.store.sqlite;

import org.jspecify.annotations.NullMarked;
