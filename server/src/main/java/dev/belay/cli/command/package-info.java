/** One class per command. */
@NullMarked
package dev.belay.cli.command;

import org.jspecify.annotations.NullMarked;
