/** The {@code belay demo} command. */
@NullMarked
package dev.belay.cli.demo;

import org.jspecify.annotations.NullMarked;
