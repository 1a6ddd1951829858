/** Runs long, stored jobs in small steps that survive a restart. */
@NullMarked
package dev.belay.internal.job;

import org.jspecify.annotations.NullMarked;
