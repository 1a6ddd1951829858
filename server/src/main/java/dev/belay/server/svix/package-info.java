/** The Svix-compatible sending API, under {@code /api/v1}. */
@NullMarked
package dev.belay.server.svix;

import org.jspecify.annotations.NullMarked;
