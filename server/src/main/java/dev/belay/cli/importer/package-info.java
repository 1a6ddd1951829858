/** Copies a Svix environment to a running server, through the sending API of each. */
@NullMarked
package dev.belay.cli.importer;

import org.jspecify.annotations.NullMarked;
