package dev.belay.internal.store.delivery;

import dev.belay.model.EventId;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The memory budget of all jobs in this process. Thread-safe.
 *
 * <p>A holder (a delivery queue, a relay batch or a worker) gets a reservation only if its total
 * then does not exceed the memory that remains free. One body at a time may exceed the capacity by
 * using the oversize slot, so that an event of any size can be delivered; holders get that slot in
 * FIFO order. The jobs of one event share a large body, which is counted once.
 */
public final class DeliveryMemory {
  private static final int LARGE_BODY_BYTES = 256 << 10;

  /**
   * The memory that one job needs.
   *
   * @param metadataBytes for the headers, the query and the job itself
   */
  public record Demand(EventId eventId, int bodyBytes, long metadataBytes, boolean forTenant) {
    public long getTotalBytes() {
      return bodyBytes + metadataBytes;
    }

    boolean hasLargeBody() {
      return bodyBytes >= LARGE_BODY_BYTES;
    }
  }

  /** A body that is large or that occupies the oversize slot. */
  private static final class SharedBody {
    final int sizeBytes;
    int referenceCount;
    volatile byte @Nullable [] bytes;

    SharedBody(int sizeBytes) {
      this.sizeBytes = sizeBytes;
    }
  }

  private record Waiter(Demand demand, CompletableFuture<Reservation> result) {}

  private final long capacityBytes;
  private final Map<EventId, SharedBody> largeBodies = new HashMap<>();
  private final Queue<Waiter> waiters = new ArrayDeque<>();
  private @Nullable SharedBody oversizeBody;
  private long usedBytes;

  public DeliveryMemory(long capacityBytes) {
    this.capacityBytes = capacityBytes;
  }

  /** Returns the reserved bytes, including the oversize body. */
  public synchronized long getReservedBytes() {
    return usedBytes + (oversizeBody == null ? 0 : oversizeBody.sizeBytes);
  }

  public synchronized int getWaiterCount() {
    return waiters.size();
  }

  /**
   * Reserves {@code demand} for a holder that has already reserved {@code heldBytes}, or returns
   * null if it does not fit.
   */
  public synchronized @Nullable Reservation tryReserve(Demand demand, long heldBytes) {
    return acquire(demand, heldBytes, heldBytes == 0 && waiters.isEmpty());
  }

  /**
   * Returns a future that completes once {@code demand} is reserved, for a holder that has no other
   * reservation. The future may complete under this object's lock, so dependent actions must be
   * asynchronous. The caller must release the reservation.
   */
  public synchronized CompletableFuture<Reservation> reserve(Demand demand) {
    Reservation reservation = tryReserve(demand, 0);
    if (reservation != null) {
      return CompletableFuture.completedFuture(reservation);
    }
    var waiter = new Waiter(demand, new CompletableFuture<>());
    waiters.add(waiter);
    return waiter.result();
  }

  private @Nullable Reservation acquire(Demand demand, long heldBytes, boolean mayUseOversize) {
    SharedBody body = demand.hasLargeBody() ? largeBodies.get(demand.eventId()) : null;
    if (body != null && body.equals(oversizeBody) && !mayUseOversize) {
      return null;
    }
    long costBytes = body == null ? demand.getTotalBytes() : demand.metadataBytes();
    // A tenant's job must leave 1/4 of the capacity free for configured destinations. A holder that
    // already has a reservation must leave 1/8 free for holders without any.
    long headroomBytes =
        (demand.forTenant() ? capacityBytes / 4 : 0) + (heldBytes > 0 ? capacityBytes / 8 : 0);
    boolean fits = heldBytes + 2 * costBytes <= capacityBytes - usedBytes - headroomBytes;
    if (!fits && (body != null || oversizeBody != null || !mayUseOversize)) {
      return null;
    }
    if (body == null && (demand.hasLargeBody() || !fits)) {
      body = new SharedBody(demand.bodyBytes());
      if (demand.hasLargeBody()) {
        largeBodies.put(demand.eventId(), body);
      }
    }
    if (body != null) {
      body.referenceCount++;
    }
    if (!fits) {
      oversizeBody = body;
    }
    usedBytes += fits ? costBytes : demand.metadataBytes();
    return new Reservation(demand, body);
  }

  private synchronized void release(Reservation reservation) {
    if (reservation.released) {
      return;
    }
    reservation.released = true;
    Demand demand = reservation.demand;
    SharedBody body = reservation.body;
    usedBytes -= body == null ? demand.getTotalBytes() : demand.metadataBytes();
    if (body != null && --body.referenceCount == 0) {
      body.bytes = null;
      largeBodies.remove(demand.eventId(), body);
      if (body.equals(oversizeBody)) {
        oversizeBody = null;
      } else {
        usedBytes -= body.sizeBytes;
      }
    }
    if (!waiters.isEmpty()) {
      grantToWaiters();
    }
  }

  /**
   * A waiter shares an occupied oversize slot only if no earlier waiter remains. Otherwise holders
   * that alternately retry one event could keep the slot indefinitely.
   */
  private void grantToWaiters() {
    boolean slotWasFree = oversizeBody == null;
    boolean isFirst = true;
    for (var iterator = waiters.iterator(); iterator.hasNext(); ) {
      Waiter waiter = iterator.next();
      Reservation reservation = acquire(waiter.demand(), 0, slotWasFree || isFirst);
      if (reservation == null) {
        isFirst = false;
      } else {
        iterator.remove();
        waiter.result().complete(reservation);
      }
    }
  }

  /** The memory of one job. */
  public final class Reservation {
    private final Demand demand;
    private final @Nullable SharedBody body;
    private boolean released;

    private Reservation(Demand demand, @Nullable SharedBody body) {
      this.demand = demand;
      this.body = body;
    }

    public Demand getDemand() {
      return demand;
    }

    /** Returns whether the body is large or occupies the oversize slot. */
    public boolean hasLargeOrOversizeBody() {
      return body != null;
    }

    /** Returns the body if another job of the event has it in memory. */
    byte @Nullable [] findSharedBody() {
      return body == null ? null : body.bytes;
    }

    /**
     * Makes {@code bytes} the shared body of the event's jobs. Returns false if they already share
     * a different array.
     */
    // Identity matters: an equal copy would occupy additional memory.
    @SuppressWarnings("ReferenceEquality")
    public boolean tryShareBody(byte[] bytes) {
      if (body == null) {
        return true;
      }
      synchronized (DeliveryMemory.this) {
        if (body.bytes == null) {
          body.bytes = bytes;
        }
        return body.bytes == bytes;
      }
    }

    /** Returns the memory to the budget. Idempotent. */
    public void release() {
      DeliveryMemory.this.release(this);
    }
  }
}
