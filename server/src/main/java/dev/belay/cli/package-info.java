/** The entry point of the {@code belay} command. */
@NullMarked
package dev.belay.cli;

import org.jspecify.annotations.NullMarked;
