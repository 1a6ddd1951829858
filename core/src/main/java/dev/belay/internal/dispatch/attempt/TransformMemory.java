package dev.belay.internal.dispatch.attempt;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The memory budget of the filters and transforms that run before attempts, and of the transformed
 * bodies in flight. Thread-safe.
 *
 * <p>It is separate from {@code DeliveryMemory}, because a job already holds that memory when it
 * asks for this one. It has the same rules: a destination may hold as much as it leaves free, and
 * one reservation at a time may exceed the capacity. A destination's requests are granted in order.
 */
final class TransformMemory {
  private static final class Holder {
    final String destinationName;
    final Queue<Reservation> waiters = new ArrayDeque<>();
    long heldBytes;
    int reservationCount;

    Holder(String destinationName) {
      this.destinationName = destinationName;
    }
  }

  private final long capacityBytes;
  private final Map<String, Holder> holdersByDestination = new HashMap<>();
  private final Set<Holder> waitingHolders = new LinkedHashSet<>();
  private long usedBytes;
  private boolean isOversizeSlotTaken;

  TransformMemory(long capacityBytes) {
    this.capacityBytes = capacityBytes;
  }

  /** Returns a future that completes once {@code bytes} are reserved. */
  synchronized CompletableFuture<Reservation> reserve(String destinationName, long bytes) {
    Holder holder = holdersByDestination.computeIfAbsent(destinationName, Holder::new);
    var reservation = new Reservation(holder, bytes);
    if (holder.waiters.isEmpty() && tryGrant(reservation)) {
      return completedFuture(reservation);
    }
    holder.waiters.add(reservation);
    waitingHolders.add(holder);
    return reservation.granted;
  }

  /** Returns null, and does not wait, if {@code bytes} are not available now. */
  synchronized @Nullable Reservation tryReserve(String destinationName, long bytes) {
    Holder holder = holdersByDestination.getOrDefault(destinationName, new Holder(destinationName));
    var reservation = new Reservation(holder, bytes);
    if (!tryGrant(reservation)) {
      return null;
    }
    holdersByDestination.put(destinationName, holder);
    return reservation;
  }

  synchronized int countWaiters(String destinationName) {
    Holder holder = holdersByDestination.get(destinationName);
    return holder == null ? 0 : holder.waiters.size();
  }

  private boolean hasCapacity(Holder holder, long bytes) {
    return holder.heldBytes + 2 * bytes <= capacityBytes - usedBytes;
  }

  private boolean tryGrant(Reservation reservation) {
    Holder holder = reservation.holder;
    if (hasCapacity(holder, reservation.bytes)) {
      addBytes(holder, reservation.bytes);
    } else if (holder.reservationCount == 0 && !isOversizeSlotTaken) {
      isOversizeSlotTaken = true;
      reservation.isOversize = true;
    } else {
      return false;
    }
    holder.reservationCount++;
    return true;
  }

  private void addBytes(Holder holder, long deltaBytes) {
    holder.heldBytes += deltaBytes;
    usedBytes += deltaBytes;
  }

  /** Returns the waiters that now have their memory. */
  private synchronized List<Reservation> resize(
      Reservation reservation, long newBytes, boolean isReleased) {
    if (reservation.isReleased) {
      return List.of();
    }
    Holder holder = reservation.holder;
    if (!reservation.isOversize) {
      addBytes(holder, newBytes - reservation.bytes);
    } else if (newBytes == 0 || hasCapacity(holder, newBytes)) {
      isOversizeSlotTaken = false;
      reservation.isOversize = false;
      addBytes(holder, newBytes);
    }
    reservation.bytes = newBytes;
    reservation.isReleased = isReleased;
    if (isReleased && --holder.reservationCount == 0 && holder.waiters.isEmpty()) {
      holdersByDestination.remove(holder.destinationName);
    }
    return waitingHolders.isEmpty() ? List.of() : grantToWaiters();
  }

  /** A holder that is served moves to the end, so that holders take turns at the oversize slot. */
  private List<Reservation> grantToWaiters() {
    var grantedWaiters = new ArrayList<Reservation>();
    for (Holder holder : List.copyOf(waitingHolders)) {
      while (!holder.waiters.isEmpty() && tryGrant(holder.waiters.element())) {
        grantedWaiters.add(holder.waiters.remove());
        waitingHolders.remove(holder);
      }
      if (!holder.waiters.isEmpty()) {
        waitingHolders.add(holder);
      }
    }
    return grantedWaiters;
  }

  /** The memory of one attempt. */
  final class Reservation {
    private final Holder holder;
    private final CompletableFuture<Reservation> granted = new CompletableFuture<>();
    private long bytes;
    private boolean isOversize;
    private boolean isReleased;

    private Reservation(Holder holder, long bytes) {
      this.holder = holder;
      this.bytes = bytes;
    }

    /** Frees the working memory, and keeps {@code retainedBytes} for the transformed body. */
    void shrink(long retainedBytes) {
      resize(this, retainedBytes, false).forEach(Reservation::notifyGranted);
    }

    /** Returns the memory to the budget. Idempotent. */
    void release() {
      resize(this, 0, true).forEach(Reservation::notifyGranted);
    }

    private void notifyGranted() {
      granted.complete(this);
    }
  }
}
