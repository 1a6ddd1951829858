/** The base of every broker transport: batching and the message format. Not yet stable. */
@NullMarked
package dev.belay.spi.broker;

import org.jspecify.annotations.NullMarked;
