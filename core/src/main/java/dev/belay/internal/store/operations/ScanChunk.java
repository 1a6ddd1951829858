package dev.belay.internal.store.operations;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of one call of a {@link BodyScanner}.
 *
 * @param matches in the order of the query; an unfinished scan can have none
 * @param scannedCount how many events or deliveries matched the conditions other than {@code
 *     contains}
 * @param lastScannedId the sequence number or delivery ID up to which the scan is complete, in the
 *     order of the query; it need not be the ID of a stored row
 * @param remainder the query that continues the scan, or null if it is finished
 */
public record ScanChunk<T>(
    List<T> matches, long scannedCount, long lastScannedId, @Nullable SearchQuery remainder) {
  public boolean isFinished() {
    return remainder == null;
  }
}
