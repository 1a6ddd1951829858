/** Belay's metrics for an application's Micrometer registry. */
@NullMarked
package dev.belay.telemetry;

import org.jspecify.annotations.NullMarked;
