package dev.belay.test;

import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.Rejection;
import dev.belay.model.operations.SearchFilter;
import dev.belay.operations.Operations;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Polls the stored deliveries, so that a test can wait for their attempts. Thread-safe. */
final class DeliveryWatcher {
  static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(5);

  /** How long to wait at a blocked destination, whose due attempts are not expected to run. */
  private static final Duration BLOCKED_TIMEOUT = Duration.ofMillis(200);

  private final Operations operations;
  private final InstantSource clock;

  /** The queues whose attempts have stayed due for {@link #TIMEOUT}, as a pull queue's do. */
  private final Set<String> stalledQueues = ConcurrentHashMap.newKeySet();

  private volatile long lastIgnoredSeq = -1;

  DeliveryWatcher(Operations operations, InstantSource clock) {
    this.operations = operations;
    this.clock = clock;
  }

  /** Waits until no attempt is due or running, or until none has ended for the timeout. */
  void awaitDueAttempts() {
    List<DeliverySummary> due = listDueDeliveries();
    while (!due.isEmpty()) {
      List<DeliverySummary> previous = due;
      boolean isBlocked = listBlockedQueues().containsAll(listQueues(due));
      if (!pollUntil(
          () -> !listDueDeliveries().equals(previous), isBlocked ? BLOCKED_TIMEOUT : TIMEOUT)) {
        if (!isBlocked) {
          stalledQueues.addAll(listQueues(due));
        }
        return;
      }
      due = listDueDeliveries();
      stalledQueues.retainAll(listQueues(due));
    }
    stalledQueues.clear();
  }

  /** Returns the earliest due time of an attempt in a queue that is not blocked. */
  Optional<Instant> findNextDueTime() {
    Set<String> blockedQueues = listBlockedQueues();
    return listPendingDeliveries().stream()
        .filter(delivery -> !blockedQueues.contains(delivery.destination()))
        .map(DeliveryWatcher::getDueTime)
        .min(Comparator.naturalOrder());
  }

  DeliverySummary awaitNewestDelivery(String destination) {
    if (!pollUntil(() -> findNewestDelivery(destination).isPresent(), TIMEOUT)) {
      throw new AssertionError(
          "This test has no delivery to \"%s\" after %d s. The destinations, which exclude tenants' endpoints, are %s. Check the source's to and the destination's types, and that the event is not a duplicate of an earlier test's."
              .formatted(
                  destination,
                  TIMEOUT.toSeconds(),
                  operations.getStatus().destinations().stream()
                      .map(queue -> queue.name())
                      .toList()));
    }
    awaitDueAttempts();
    return findNewestDelivery(destination).orElseThrow();
  }

  /** Returns why {@code source} rejected a request at {@code since} or later. */
  String describeRejection(String source, Instant since) {
    Supplier<Optional<Rejection>> finder =
        () ->
            operations.listRejections(source, PageRequest.first(1)).data().stream()
                .filter(rejection -> rejection.at().toEpochMilli() >= since.toEpochMilli())
                .findFirst();
    // A rejection is stored after its response.
    pollUntil(() -> finder.get().isPresent(), TIMEOUT);
    return finder
        .get()
        .map(rejection -> rejection.cause() + ": " + rejection.detail())
        .orElse("see the log.");
  }

  /** Discards the unfinished deliveries, and hides all existing ones from later calls. */
  void reset() {
    // Held deliveries are first, since discarding the one that blocks them would release them.
    for (var state : List.of(DeliveryState.HELD, DeliveryState.PENDING, DeliveryState.DEAD)) {
      BulkAction action =
          operations.startBulkAction(
              new BulkActionRequest(
                  BulkAction.Kind.DISCARD,
                  Map.of("state", state.getExternalName()),
                  /* all= */ false,
                  "left by an earlier test",
                  /* dryRun= */ false,
                  /* rate= */ null));
      pollUntil(
          () ->
              operations
                      .findBulkAction(Objects.requireNonNull(action.id()))
                      .orElseThrow()
                      .finishedAt()
                  != null,
          TIMEOUT);
    }
    listBlockedQueues().forEach(operations::retryNow); // Makes an open circuit breaker half-open.
    stalledQueues.clear();
    operations
        .searchEvents(SearchFilter.ANY, PageRequest.first(1))
        .data()
        .forEach(event -> lastIgnoredSeq = event.id().seq());
  }

  private Optional<DeliverySummary> findNewestDelivery(String destination) {
    SearchFilter filter = SearchFilter.builder().destination(destination).build();
    return operations.searchDeliveries(filter, PageRequest.first(1)).data().stream()
        .filter(delivery -> delivery.eventId().seq() > lastIgnoredSeq)
        .findFirst();
  }

  private Set<String> listBlockedQueues() {
    var names = new HashSet<>(stalledQueues);
    operations.getStatus().destinations().stream()
        .filter(queue -> queue.breaker().equals("open"))
        .forEach(queue -> names.add(queue.name()));
    return names;
  }

  private List<DeliverySummary> listDueDeliveries() {
    List<DeliverySummary> pending = listPendingDeliveries();
    Instant now = clock.instant();
    return pending.stream().filter(delivery -> !getDueTime(delivery).isAfter(now)).toList();
  }

  private List<DeliverySummary> listPendingDeliveries() {
    SearchFilter filter = SearchFilter.builder().state(DeliveryState.PENDING).build();
    var deliveries = new ArrayList<DeliverySummary>();
    String cursor = null;
    do {
      Page<DeliverySummary> page =
          operations.searchDeliveries(filter, PageRequest.of(PageRequest.MAX_LIMIT, cursor));
      deliveries.addAll(page.data());
      cursor = page.next();
    } while (cursor != null);
    return deliveries;
  }

  private static List<String> listQueues(List<DeliverySummary> deliveries) {
    return deliveries.stream().map(DeliverySummary::destination).distinct().toList();
  }

  private static Instant getDueTime(DeliverySummary delivery) {
    return Objects.requireNonNullElse(delivery.nextAttemptAt(), Instant.EPOCH);
  }

  /** Returns whether {@code condition} became true within {@code timeout}. */
  static boolean pollUntil(BooleanSupplier condition, Duration timeout) {
    long deadlineNanos = System.nanoTime() + timeout.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadlineNanos > 0) {
        return false;
      }
      try {
        Thread.sleep(POLL_INTERVAL);
      } catch (InterruptedException exception) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException("The thread was interrupted while it waited.", exception);
      }
    }
    return true;
  }
}
