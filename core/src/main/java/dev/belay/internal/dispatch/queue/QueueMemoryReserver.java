package dev.belay.internal.dispatch.queue;

import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.delivery.DeliveryMemory;
import dev.belay.internal.store.delivery.DeliveryMemory.Demand;
import dev.belay.internal.store.delivery.DeliveryMemory.Reservation;
import dev.belay.internal.store.delivery.JobLoader;
import dev.belay.spi.EventLoopScheduler;
import org.jspecify.annotations.Nullable;

/**
 * Reserves memory for one delivery queue's jobs from the shared {@link DeliveryMemory}. It runs on
 * the event loop.
 */
final class QueueMemoryReserver {
  private final DeliveryMemory budget;
  private final EventLoopScheduler loop;
  private boolean waiting;

  /** The reservation that was granted after a wait. The next claim takes ownership of it. */
  private @Nullable Reservation grantedReservation;

  QueueMemoryReserver(DeliveryMemory budget, EventLoopScheduler loop) {
    this.budget = budget;
    this.loop = loop;
  }

  boolean isWaiting() {
    return waiting;
  }

  /**
   * Reserves memory for a job that was received directly from ingestion, not claimed from the
   * database. Returns null if the job does not fit.
   */
  @Nullable Reservation tryReserve(DeliveryJob job, long heldBytes, long maxBytes) {
    Demand demand = job.computeMemoryDemand();
    Reservation reservation =
        demand.getTotalBytes() > maxBytes ? null : budget.tryReserve(demand, heldBytes);
    if (reservation != null && !reservation.tryShareBody(job.event().payload().body())) {
      reservation.release();
      return null;
    }
    return reservation;
  }

  JobLoader createLoader(long heldBytes) {
    var loader = new JobLoader(budget, heldBytes, grantedReservation);
    grantedReservation = null;
    return loader;
  }

  /**
   * Runs {@code onGranted} once the memory is reserved, and releases the memory unless that
   * callback starts a claim.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // A reservation cannot fail.
  void awaitMemory(Demand demand, Runnable onGranted) {
    waiting = true;
    budget
        .reserve(demand)
        .thenAcceptAsync(
            reservation -> {
              waiting = false;
              grantedReservation = reservation;
              onGranted.run();
              if (grantedReservation != null) {
                grantedReservation = null;
                reservation.release();
              }
            },
            loop);
  }
}
