/** Routing, login and rendering for the console and the portal. */
@NullMarked
package dev.belay.server.web;

import org.jspecify.annotations.NullMarked;
