package dev.belay.internal.store.cluster;

import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/**
 * Grants queue leases to processes that cannot renew them, such as serverless functions. Every
 * method blocks.
 */
public interface ShortTermLeases {
  /** The duration of a lease, which is much longer than any holder's send timeout. */
  Duration LEASE_DURATION = Duration.ofSeconds(Lease.DURATION_SECONDS);

  /** For a database with a single node, which holds every lease permanently. */
  ShortTermLeases NONE =
      new ShortTermLeases() {
        @Override
        public Set<String> wakeQueuesServedByNodes(Set<String> queueNames) {
          return queueNames;
        }

        @Override
        public Optional<Lease> tryAcquire(String queueName) {
          return Optional.empty();
        }

        @Override
        public void release(Lease lease, long delayMillis) {}

        @Override
        public void deleteExpiredNodes() {}
      };

  /**
   * Returns those of {@code queueNames} that a running node serves or is about to serve, and wakes
   * those queues.
   */
  Set<String> wakeQueuesServedByNodes(Set<String> queueNames);

  /** Returns empty if another process holds the lease of {@code queueName}. */
  Optional<Lease> tryAcquire(String queueName);

  /** Releases {@code lease}. No process can acquire it for another {@code delayMillis}. */
  void release(Lease lease, long delayMillis);

  /**
   * Deletes the rows of function instances, each of which registers as a node and never
   * deregisters.
   */
  void deleteExpiredNodes();
}
