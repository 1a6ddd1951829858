/** Runs bulk actions and reads the system status. */
@NullMarked
package dev.belay.internal.operations;

import org.jspecify.annotations.NullMarked;
