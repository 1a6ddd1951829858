/** Metrics and traces through an application's own Micrometer and OpenTelemetry. */
@NullMarked
package dev.belay.observability;

import org.jspecify.annotations.NullMarked;
