package dev.belay.internal.store.cluster;

import dev.belay.spi.EventLoopScheduler;
import java.util.Set;

/**
 * The {@link Cluster} of a process that is the only user of its database, and so holds every lease.
 */
public final class SingleNodeCluster implements Cluster {
  @Override
  public void start(Listener listener) {}

  @Override
  public void requestLeases(Set<String> leaseNames) {}

  @Override
  public Lease findLease(String leaseName) {
    return Lease.PERMANENT;
  }

  @Override
  public Set<String> getLeasesToRelease() {
    return Set.of();
  }

  @Override
  public void releaseLease(String leaseName) {}

  @Override
  public void sendSignal(Signal signal, String destination) {}

  @Override
  public Set<String> getPeerLeaseRequests() {
    return Set.of();
  }

  @Override
  public Set<String> getPeerOpenBreakers() {
    return Set.of();
  }

  @Override
  public EventLoopScheduler synchronizeClock(EventLoopScheduler loop) {
    return loop;
  }

  @Override
  public void close() {}
}
