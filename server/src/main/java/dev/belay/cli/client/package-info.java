/** The client for a running server's listeners. */
@NullMarked
package dev.belay.cli.client;

import org.jspecify.annotations.NullMarked;
