package dev.belay.bench;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * Responds to one destination's attempts, and compares them with the events that were sent. Events
 * have serial numbers, and an event's key is its serial modulo the key count. Order is checked when
 * the receiver first accepts each event.
 */
final class DeliveryAuditLog {
  private static final int MAX_EXAMPLE_COUNT = 5;

  enum Integrity {
    INTACT,
    ALTERED,
    BAD_SIGNATURE
  }

  interface Verifier {
    Integrity verify(int serial, FaultRunReceiver.Request request);
  }

  interface Responder {
    /** Returns the status, or throws to close the connection. */
    int selectStatus(FaultRunReceiver.Request request) throws IOException;
  }

  private static final class EventState {
    String id = "";
    boolean acknowledged;
    boolean delivered;
    boolean orderRequired;
    boolean discarded;
    boolean idMayChange;
  }

  final String destination;
  final boolean ordered;

  private final int keyCount;
  private final IntFunction<String> providerIdFunction;
  private final Verifier verifier;
  private final Map<Integer, EventState> events = new HashMap<>();
  private final Map<Integer, Integer> maxSerialByKey = new HashMap<>();
  private final Map<FaultRunMetric, Long> counts = new HashMap<>();
  private final List<String> violationExamples = new ArrayList<>();
  private final Set<String> replays = new HashSet<>();
  private final Set<Integer> sentDuringPause = new HashSet<>();
  private final Set<Integer> acknowledgedDuringLag = new HashSet<>();
  private final Set<Integer> unacknowledgedSerials = new HashSet<>();
  private final Set<Integer> undeliveredSerials = new HashSet<>();
  private final Set<Integer> unreplicatedSerials = new HashSet<>();
  private boolean orderRequired;
  private boolean paused;
  private boolean replicationLagging;
  private volatile Responder responder = _ -> 200;
  private volatile CompletableFuture<Void> responsesReleased =
      CompletableFuture.completedFuture(null);

  DeliveryAuditLog(
      String destination,
      boolean ordered,
      int keyCount,
      IntFunction<String> providerIdFunction,
      Verifier verifier) {
    this.destination = destination;
    this.ordered = ordered;
    this.orderRequired = ordered;
    this.keyCount = keyCount;
    this.providerIdFunction = providerIdFunction;
    this.verifier = verifier;
  }

  int handleRequest(FaultRunReceiver.Request request) throws IOException {
    CompletableFuture<Void> released = responsesReleased;
    int status = responder.selectStatus(request);
    if (status == 200) {
      int serial = request.parseSerial();
      recordDelivery(
          serial, request, serial < 0 ? Integrity.ALTERED : verifier.verify(serial, request));
    }
    released.join();
    return status;
  }

  void setResponder(Responder responder) {
    this.responder = responder;
  }

  /**
   * Delays every response until {@link #releaseResponses}. Attempts are still recorded, but stay in
   * flight.
   */
  void holdResponses() {
    responsesReleased = new CompletableFuture<>();
  }

  void releaseResponses() {
    responsesReleased.complete(null);
  }

  synchronized void recordSend(int serial) {
    if (!events.containsKey(serial)) {
      var event = new EventState();
      event.orderRequired = orderRequired;
      events.put(serial, event);
      if (paused) {
        sentDuringPause.add(serial);
      }
    }
    if (!getEventState(serial).acknowledged) {
      unacknowledgedSerials.add(serial);
    }
  }

  /**
   * Records that Belay acknowledged the event {@code serial}. {@code id} is empty if the response
   * had no event id.
   */
  synchronized void recordAcknowledgement(int serial, String id) {
    EventState event = getEventState(serial);
    checkEventId(serial, event, id);
    unacknowledgedSerials.remove(serial);
    if (!event.acknowledged) {
      event.acknowledged = true;
      unreplicatedSerials.remove(serial);
      if (!event.delivered) {
        undeliveredSerials.add(serial);
      }
      if (replicationLagging) {
        acknowledgedDuringLag.add(serial);
      }
    }
  }

  /** Sets whether the order check applies to the events that are first sent after this call. */
  synchronized void setOrderRequired(boolean required) {
    orderRequired = required;
  }

  synchronized void beginPause() {
    paused = true;
  }

  synchronized void endPause() {
    paused = false;
    sentDuringPause.clear();
  }

  /**
   * Exempts the undelivered events of {@code key} from the loss and order checks. An event whose
   * attempt is in flight can still arrive late.
   */
  synchronized void markDiscarded(int key) {
    for (int serial : List.copyOf(undeliveredSerials)) {
      if (serial % keyCount == key) {
        getEventState(serial).discarded = true;
        getEventState(serial).orderRequired = false;
        undeliveredSerials.remove(serial);
      }
    }
  }

  /**
   * Starts tracking the acknowledgements that a failover may lose. The caller ensures that the
   * standby receives every commit from before this call.
   */
  synchronized void beginReplicationLag() {
    replicationLagging = true;
  }

  /** Returns the provider's ids of the events that were acknowledged during the lag. */
  synchronized List<String> listIdsAcknowledgedDuringLag() {
    return acknowledgedDuringLag.stream().map(providerIdFunction::apply).toList();
  }

  /**
   * Exempts each event that is not in {@code replicatedIds} from the loss check, until the new
   * primary acknowledges a retry of that event.
   */
  synchronized void endReplicationLag(Set<String> replicatedIds) {
    for (int serial : acknowledgedDuringLag) {
      if (!replicatedIds.contains(providerIdFunction.apply(serial))) {
        incrementMetric(FaultRunMetric.UNREPLICATED);
        getEventState(serial).acknowledged = false;
        undeliveredSerials.remove(serial);
        unreplicatedSerials.add(serial);
        allowSecondIngestion(serial);
      }
    }
    unacknowledgedSerials.forEach(this::allowSecondIngestion);
    acknowledgedDuringLag.clear();
    replicationLagging = false;
  }

  synchronized boolean isDelivered(int serial) {
    return getEventState(serial).delivered;
  }

  /** Counts the acknowledged events that must still arrive. */
  synchronized int countUndelivered() {
    return undeliveredSerials.size();
  }

  /** Counts the distinct pairs of a delivery and a replay number that have arrived. */
  synchronized int getReplayCount() {
    return replays.size();
  }

  synchronized long getCount(FaultRunMetric metric) {
    return switch (metric) {
      case ACKNOWLEDGED ->
          events.values().stream().filter(event -> event.acknowledged).count()
              + unreplicatedSerials.size();
      case LOST -> undeliveredSerials.size();
      case DISCARDED ->
          events.values().stream().filter(event -> event.discarded && !event.delivered).count();
      case UNREPLICATED_AND_NOT_DELIVERED ->
          unreplicatedSerials.stream().filter(serial -> !isDelivered(serial)).count();
      default -> counts.getOrDefault(metric, 0L);
    };
  }

  /** Describes the first violations, and the first events that have not arrived. */
  synchronized List<String> listViolationExamples() {
    return Stream.concat(
            violationExamples.stream(),
            undeliveredSerials.stream()
                .sorted()
                .limit(MAX_EXAMPLE_COUNT)
                .map(serial -> describeViolation(FaultRunMetric.LOST, serial)))
        .toList();
  }

  private synchronized void recordDelivery(
      int serial, FaultRunReceiver.Request request, Integrity integrity) {
    EventState event = events.get(serial);
    if (event == null || integrity != Integrity.INTACT) {
      recordViolation(
          integrity == Integrity.BAD_SIGNATURE
              ? FaultRunMetric.BAD_SIGNATURES
              : FaultRunMetric.ALTERED,
          serial);
    }
    if (event == null) {
      return;
    }
    checkEventId(serial, event, request.getHeader("belay-id"));
    if (sentDuringPause.contains(serial)) {
      recordViolation(FaultRunMetric.DELIVERED_DURING_PAUSE, serial);
    }
    if (replicationLagging) {
      incrementMetric(FaultRunMetric.DELIVERED_DURING_LAG);
    }
    String replay = request.getHeader("belay-replay");
    boolean newReplay = !replay.isEmpty() && replays.add(serial + "/" + replay);
    if (event.delivered) {
      if (!newReplay) {
        incrementMetric(FaultRunMetric.REPEATED);
      }
      return;
    }
    event.delivered = true;
    undeliveredSerials.remove(serial);
    incrementMetric(FaultRunMetric.DELIVERED);
    if (event.orderRequired
        && maxSerialByKey.merge(serial % keyCount, serial, Math::max) > serial) {
      recordViolation(FaultRunMetric.OUT_OF_ORDER, serial);
    }
  }

  /**
   * Exempts an event from the id and order checks. If its commit was rolled back, a resend gets a
   * new id and a new position within its key.
   */
  private void allowSecondIngestion(int serial) {
    getEventState(serial).idMayChange = true;
    getEventState(serial).orderRequired = false;
  }

  private void checkEventId(int serial, EventState event, String id) {
    if (!id.isEmpty()) {
      if (!event.id.isEmpty() && !event.id.equals(id) && !event.idMayChange) {
        recordViolation(FaultRunMetric.CONFLICTING_IDS, serial);
      }
      event.id = id;
    }
  }

  private void recordViolation(FaultRunMetric metric, int serial) {
    incrementMetric(metric);
    if (violationExamples.size() < MAX_EXAMPLE_COUNT) {
      violationExamples.add(describeViolation(metric, serial) + " at=" + Instant.now());
    }
  }

  private String describeViolation(FaultRunMetric metric, int serial) {
    return "%s: destination=%s serial=%d id=%s"
        .formatted(
            metric.getLabel(),
            destination,
            serial,
            events.getOrDefault(serial, new EventState()).id);
  }

  private void incrementMetric(FaultRunMetric metric) {
    counts.merge(metric, 1L, Long::sum);
  }

  private EventState getEventState(int serial) {
    return requireNonNull(events.get(serial), "no event was sent with this serial");
  }
}
