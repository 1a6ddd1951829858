/** Sends deliveries to brokers, and runs their attempts in workers. */
@NullMarked
package dev.belay.internal.relay;

import org.jspecify.annotations.NullMarked;
