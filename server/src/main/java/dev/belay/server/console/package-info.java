/** The operator's pages. */
@NullMarked
package dev.belay.server.console;

import org.jspecify.annotations.NullMarked;
