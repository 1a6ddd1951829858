package dev.belay.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.model.Message;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import dev.belay.spi.Target;
import dev.belay.spi.Transport;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * A receiver on virtual time that records requests and returns scripted results. It implements both
 * the destination's target and its transport.
 */
public final class FakeReceiver implements Transport, Target {
  private static final AtomicInteger INSTANCE_COUNT = new AtomicInteger();

  public static final AttemptResult OK = new AttemptResult.Accepted(200, new byte[0], null);
  public static final AttemptResult UNREACHABLE =
      new AttemptResult.Unreachable("connection refused");
  public static final AttemptResult TIMEOUT = new AttemptResult.NoResponse("timed out");

  public record ReceivedRequest(
      String eventName, long startMillis, long endMillis, Message message, AttemptResult result) {}

  /** Unique, so that each receiver gets only the messages of its own destinations. */
  private final String typeName = "fake-" + INSTANCE_COUNT.incrementAndGet();

  private final VirtualScheduler clock;
  private final List<ReceivedRequest> requests = new ArrayList<>();
  private Function<Message, AttemptResult> responder = _ -> OK;
  private LongSupplier latencyMillis = () -> 5;

  public FakeReceiver(VirtualScheduler clock) {
    this.clock = clock;
  }

  public static AttemptResult createHttpError(int status) {
    return new AttemptResult.HttpError(status, "no".getBytes(UTF_8), null);
  }

  public static String getEventName(Message message) {
    return message.event().providerEventId();
  }

  public void respondWith(Function<Message, AttemptResult> responder) {
    this.responder = responder;
  }

  public void respondToAllWith(AttemptResult result) {
    respondWith(_ -> result);
  }

  public void rejectEvents(int status, String... eventNames) {
    respondWith(message ->
        List.of(eventNames).contains(getEventName(message)) ? createHttpError(status) : OK);
  }

  public void setLatencyMillis(LongSupplier millis) {
    latencyMillis = millis;
  }

  public List<ReceivedRequest> getRequests() {
    return requests;
  }

  public List<String> getReceivedEventNames() {
    return requests.stream().map(ReceivedRequest::eventName).toList();
  }

  public List<String> getAcceptedEventNames() {
    return requests.stream()
        .filter(request -> request.result() instanceof AttemptResult.Accepted)
        .map(ReceivedRequest::eventName)
        .toList();
  }

  public int getPeakConcurrency() {
    return requests.stream()
        .mapToInt(request ->
            (int)
                requests.stream()
                    .filter(other ->
                        other.startMillis() <= request.startMillis()
                            && request.startMillis() < other.endMillis())
                    .count())
        .max()
        .orElse(0);
  }

  @Override
  public String getTypeName() {
    return typeName;
  }

  @Override
  public CompletableFuture<AttemptResult> send(Destination destination, Message message) {
    AttemptResult result = responder.apply(message);
    long durationMillis =
        result.equals(TIMEOUT) ? destination.timeout().toMillis() : latencyMillis.getAsLong();
    requests.add(
        new ReceivedRequest(
            getEventName(message),
            clock.millis(),
            clock.millis() + durationMillis,
            message,
            result));
    var future = new CompletableFuture<AttemptResult>();
    clock.schedule(durationMillis, () -> future.complete(result));
    return future;
  }

  @Override
  public String describe() {
    return "a test's receiver";
  }
}
