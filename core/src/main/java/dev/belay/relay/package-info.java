/** Relays deliveries to a message broker, and runs handlers for the broker's messages. */
@NullMarked
package dev.belay.relay;

import org.jspecify.annotations.NullMarked;
