/** Starts the listeners and the engine, and reloads the configuration. */
@NullMarked
package dev.belay.server;

import org.jspecify.annotations.NullMarked;
