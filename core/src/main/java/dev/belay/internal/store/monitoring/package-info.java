/** The tables of alerts and traffic statistics. */
@NullMarked
package dev.belay.internal.store.monitoring;

import org.jspecify.annotations.NullMarked;
