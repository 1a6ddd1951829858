/** Authentication, health checks and error mapping for the admin listener. */
@NullMarked
package dev.belay.server.http;

import org.jspecify.annotations.NullMarked;
