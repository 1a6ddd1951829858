/** The tenant's pages. */
@NullMarked
package dev.belay.server.portal;

import org.jspecify.annotations.NullMarked;
