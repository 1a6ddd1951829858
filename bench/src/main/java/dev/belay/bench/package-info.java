/** Benchmarks and fault runs against real server processes. {@code bench/run} starts them. */
@NullMarked
package dev.belay.bench;

import org.jspecify.annotations.NullMarked;
