package dev.belay.model.sending;

import java.util.List;

/**
 * Messages of a polling endpoint, in the order in which they became available.
 *
 * @param lastOffset the offset after which the next page starts
 * @param done whether no further message was available
 */
public record PolledPage(List<Entry> entries, long lastOffset, boolean done) {
  /** A message and its offset. Offsets ascend, and may have gaps. */
  public record Entry(long offset, TenantMessage message) {}
}
