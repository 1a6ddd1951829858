/** Alerts, traffic statistics and listeners. */
@NullMarked
package dev.belay.monitoring;

import org.jspecify.annotations.NullMarked;
