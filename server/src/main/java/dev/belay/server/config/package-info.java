/**
 * The settings that only the standalone server has: listeners, TLS, admin tokens and single
 * sign-on.
 */
@NullMarked
package dev.belay.server.config;

import org.jspecify.annotations.NullMarked;
