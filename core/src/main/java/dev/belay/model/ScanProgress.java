package dev.belay.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far a search in bodies has advanced, over all of its pages so far.
 *
 * @param scanned the number of events or deliveries whose body was searched
 * @param reachedAt the time of receipt at which the search stopped, or null if it is finished
 * @param progress the estimated share of the search that is done, from 0 to 1
 */
public record ScanProgress(long scanned, @Nullable Instant reachedAt, double progress) {}
