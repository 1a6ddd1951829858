/** Threads, futures, clocks and rate limits. */
@NullMarked
package dev.belay.internal.concurrent;

import org.jspecify.annotations.NullMarked;
