/** Connections, statements, migrations and the group commit. */
@NullMarked
package dev.belay.internal.store.jdbc;

import org.jspecify.annotations.NullMarked;
