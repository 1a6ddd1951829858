package dev.belay.internal.ordering;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.text.DurationFormat;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.spi.OrderingPolicy;
import dev.belay.spi.StageGraph;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Applies an {@link OrderingPolicy} to one key: selects its next delivery, and decides whether that
 * is stale. It performs no I/O.
 */
public record OrderingRules(OrderingPolicy ordering, KeyProgress progress) {
  /** How many deliveries of a key queue are searched for an early event's predecessors. */
  public static final int MAX_LOOKAHEAD = 200;

  /**
   * A delivery in a key queue.
   *
   * @param isAttempted whether it has been attempted since it was last queued
   * @param ignoresOrder whether a replay requested that it be sent even if it is stale
   */
  public record QueuedDelivery(
      long id,
      @Nullable String type,
      @Nullable String version,
      long queuedAtMillis,
      boolean isAttempted,
      boolean isReplay,
      boolean ignoresOrder) {}

  public sealed interface Decision {
    /**
     * Process {@code delivery} now. {@code note} explains the decision in the event's history, or
     * is null if it is routine.
     */
    record Deliver(
        QueuedDelivery delivery, boolean stale, @Nullable String note, KeyProgress nextProgress)
        implements Decision {}

    /** Wait until {@code untilMillis} for the predecessor of {@code delivery}. */
    record Defer(QueuedDelivery delivery, long untilMillis, String note) implements Decision {}
  }

  /**
   * Decides whether to deliver or defer next for the ordering key. {@code keyQueue} has the key's
   * oldest deliveries, in the order received.
   */
  public Decision selectNext(List<QueuedDelivery> keyQueue, long nowMillis) {
    QueuedDelivery head = keyQueue.getFirst();
    if (head.isAttempted() || head.ignoresOrder()) {
      return createDeliverDecision(head, null);
    }
    // A delivery that has been attempted completes before any other starts, unless the head is the
    // replay of an earlier event.
    List<QueuedDelivery> unattempted =
        keyQueue.stream().takeWhile(delivery -> !delivery.isAttempted()).toList();
    if (unattempted.size() < keyQueue.size() && !head.isReplay()) {
      return createDeliverDecision(keyQueue.get(unattempted.size()), null);
    }
    StageGraph transitions = ordering.transitions();
    String headType = head.type();
    if (transitions == null
        || headType == null
        || !transitions.containsStage(headType)
        || findStaleReason(head) != null) {
      return createDeliverDecision(head, null);
    }
    QueuedDelivery next = findEarliestStage(unattempted, headType, transitions);
    String overtakeNote =
        next.id() == head.id()
            ? null
            : "overtook " + headType + ", which arrived first but is a later stage";
    if (transitions.allowsTransition(findCurrentStage(transitions), requireNonNull(next.type()))) {
      return createDeliverDecision(next, overtakeNote);
    }
    long untilMillis = head.queuedAtMillis() + ordering.predecessorTimeout().toMillis();
    String timeoutText = DurationFormat.format(ordering.predecessorTimeout());
    if (untilMillis > nowMillis) {
      return new Decision.Defer(
          head,
          untilMillis,
          "deferred for up to %s: %s arrived before its predecessor"
              .formatted(timeoutText, headType));
    }
    return createDeliverDecision(
        next,
        overtakeNote == null
            ? "no longer deferred: its predecessor did not arrive within " + timeoutText
            : overtakeNote);
  }

  /**
   * Returns the head, or the delivery that should overtake it: a predecessor that has no
   * predecessor in {@code keyQueue}.
   */
  private QueuedDelivery findEarliestStage(
      List<QueuedDelivery> keyQueue, String headType, StageGraph transitions) {
    var firstDeliveryByType = new LinkedHashMap<String, QueuedDelivery>();
    for (QueuedDelivery delivery : keyQueue) {
      if (delivery.type() != null
          && !firstDeliveryByType.containsKey(delivery.type())
          && findStaleReason(delivery) == null) {
        firstDeliveryByType.put(delivery.type(), delivery);
      }
    }
    // One pass is enough, because precedence is transitive: a type that precedes the current
    // candidate also precedes every earlier candidate.
    String earliestType = headType;
    for (String type : firstDeliveryByType.keySet()) {
      if (transitions.precedes(type, earliestType)) {
        earliestType = type;
      }
    }
    return requireNonNull(firstDeliveryByType.get(earliestType));
  }

  private Decision.Deliver createDeliverDecision(QueuedDelivery delivery, @Nullable String note) {
    String staleReason = findStaleReason(delivery);
    KeyProgress nextProgress = staleReason == null ? computeNextProgress(delivery) : progress;
    if (delivery.ignoresOrder()) {
      return new Decision.Deliver(delivery, false, null, nextProgress);
    }
    if (staleReason != null) {
      return new Decision.Deliver(delivery, true, staleReason, nextProgress);
    }
    if (ordering.version() == null || EventVersion.parse(delivery.version()).isPresent()) {
      return new Decision.Deliver(delivery, false, note, nextProgress);
    }
    String invalidVersionNote =
        delivery.version() == null
            ? "not checked for staleness: it has no version"
            : "not checked for staleness: its version \"%s\" is neither a number nor a time"
                .formatted(LogSanitizer.sanitize(delivery.version(), 60));
    return new Decision.Deliver(
        delivery,
        false,
        note == null ? invalidVersionNote : note + "; " + invalidVersionNote,
        nextProgress);
  }

  /**
   * Returns whether an event of this {@code type} and {@code version} is behind its key's progress.
   */
  public boolean isStale(@Nullable String type, @Nullable String version) {
    return findStaleReason(new QueuedDelivery(0, type, version, 0, false, false, false)) != null;
  }

  private @Nullable String findStaleReason(QueuedDelivery delivery) {
    if (ordering.version() != null) {
      Optional<EventVersion> highestVersion = EventVersion.parse(progress.version());
      if (highestVersion.isPresent()
          && EventVersion.parse(delivery.version())
              .filter(version -> version.isBefore(highestVersion.get()))
              .isPresent()) {
        return "version %s is below %s".formatted(delivery.version(), progress.version());
      }
    }
    StageGraph transitions = ordering.transitions();
    if (transitions != null
        && delivery.type() != null
        && progress.stage() != null
        && transitions.precedes(delivery.type(), progress.stage())) {
      return "%s comes before %s, which was delivered".formatted(delivery.type(), progress.stage());
    }
    return null;
  }

  private KeyProgress computeNextProgress(QueuedDelivery delivery) {
    StageGraph transitions = ordering.transitions();
    String type = delivery.type();
    return new KeyProgress(
        EventVersion.parse(delivery.version()).isPresent()
            ? delivery.version()
            : progress.version(),
        transitions != null && type != null && transitions.containsStage(type)
            ? type
            : progress.stage());
  }

  /** Returns the key's stage, or null if it has none or the configuration no longer lists it. */
  private @Nullable String findCurrentStage(StageGraph transitions) {
    String stage = progress.stage();
    return stage != null && transitions.containsStage(stage) ? stage : null;
  }
}
