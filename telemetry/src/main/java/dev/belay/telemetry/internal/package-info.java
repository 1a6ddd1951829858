/** Logs, metrics, traces and email alerts. Not part of the public API. */
@NullMarked
package dev.belay.telemetry.internal;

import org.jspecify.annotations.NullMarked;
