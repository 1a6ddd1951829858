package dev.belay.internal.tracing;

import dev.belay.internal.event.Traceparent;
import dev.belay.model.Answer;
import dev.belay.model.Event;
import dev.belay.model.Handler;
import dev.belay.model.Request;
import dev.belay.spi.ApplicationTracer;
import dev.belay.spi.ApplicationTracer.RemoteParent;
import dev.belay.spi.ApplicationTracer.Span;
import dev.belay.spi.ApplicationTracer.SpanKind;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Creates spans with the application's tracer, if there is one. An event stores the context of the
 * span that received or published it, so its handler's span has that parent on any node and after a
 * restart. Thread-safe.
 */
public final class ApplicationTracing {
  private static final String HEADER_NAME = "traceparent";

  /** Work that is passed a {@code traceparent}. */
  @FunctionalInterface
  public interface TracedCall<T, E extends Exception> {
    T call(String traceparent) throws E;
  }

  private volatile @Nullable ApplicationTracer tracer;

  public void setTracer(@Nullable ApplicationTracer tracer) {
    this.tracer = tracer;
  }

  /**
   * Calls {@code receiver} with {@code request}, whose {@code traceparent} is replaced by that of a
   * new span. The span's parent is the current span, or else the sender's.
   */
  public CompletableFuture<Answer> traceReceipt(
      String source, Request request, Function<Request, CompletableFuture<Answer>> receiver) {
    ApplicationTracer currentTracer = tracer;
    if (currentTracer == null) {
      return receiver.apply(request);
    }
    RemoteParent parent =
        currentTracer.hasCurrentSpan()
            ? null
            : parseParent(request.headers().getFirst(HEADER_NAME));
    Span span = currentTracer.startSpan("receive " + source, SpanKind.SERVER, parent);
    span.setAttribute("belay.source", source);
    String traceparent = span.getTraceparent();
    return receiver
        .apply(Traceparent.isValid(traceparent) ? withTraceparent(request, traceparent) : request)
        // Ending a span runs the application's span processors, which must not run on the writer.
        .whenCompleteAsync((response, _) -> endReceipt(span, response), Thread::startVirtualThread);
  }

  /** Runs {@code publisher} in a span. It must store the {@code traceparent} with its event. */
  public <T, E extends Exception> T tracePublication(
      String type, @Nullable String tenant, TracedCall<T, E> publisher) throws E {
    ApplicationTracer currentTracer = tracer;
    if (currentTracer == null) {
      return publisher.call(Traceparent.createRoot());
    }
    Span span = currentTracer.startSpan("publish", SpanKind.PRODUCER, null);
    span.setAttribute("belay.type", type);
    setIfPresent(span, "belay.tenant_id", tenant);
    return runInSpan(span, publisher);
  }

  /** Returns a handler that runs {@code handler} in a span. */
  public Handler traceHandler(String destination, Handler handler) {
    ApplicationTracer currentTracer = tracer;
    if (currentTracer == null) {
      return handler;
    }
    return message -> {
      Event event = message.event();
      Span span =
          currentTracer.startSpan(
              "handle " + destination, SpanKind.CONSUMER, parseParent(event.traceparent()));
      span.setAttribute("belay.destination", destination);
      span.setAttribute("belay.event_id", message.id().toString());
      span.setAttribute("belay.source", event.source());
      span.setAttribute("belay.attempt", Integer.toString(message.attempt()));
      setIfPresent(span, "belay.type", event.type());
      setIfPresent(span, "belay.provider_event_id", event.providerEventId());
      return runInSpan(span, _ -> Optional.ofNullable(handler.handle(message))).orElse(null);
    };
  }

  private static <T, E extends Exception> T runInSpan(Span span, TracedCall<T, E> work) throws E {
    try (var _ = span.makeCurrent()) {
      String traceparent = span.getTraceparent();
      return work.call(Traceparent.isValid(traceparent) ? traceparent : Traceparent.createRoot());
    } catch (Throwable failure) {
      span.recordFailure(failure);
      throw failure;
    } finally {
      span.end();
    }
  }

  private static void endReceipt(Span span, @Nullable Answer response) {
    int status = response == null ? 500 : response.status();
    span.setAttribute("belay.status", Integer.toString(status));
    if (status >= 500) {
      span.recordFailure(new IllegalStateException("The response status is " + status + "."));
    }
    span.end();
  }

  /**
   * Returns null also for a trace that Belay started without a tracer. Its span does not exist, and
   * its sampled flag would override the application's sampler.
   */
  private static @Nullable RemoteParent parseParent(@Nullable String traceparent) {
    if (traceparent == null
        || !Traceparent.isValid(traceparent)
        || Traceparent.isCreatedByBelay(traceparent)) {
      return null;
    }
    int lastFlagsDigit = HexFormat.fromHexDigit(traceparent.charAt(traceparent.length() - 1));
    return new RemoteParent(
        Traceparent.getTraceId(traceparent),
        Traceparent.getSpanId(traceparent),
        (lastFlagsDigit & 1) == 1);
  }

  private static Request withTraceparent(Request request, String traceparent) {
    return new Request(
        request.method(),
        request.path(),
        request.query(),
        request.headers().with(HEADER_NAME, traceparent),
        request.body(),
        request.peer());
  }

  private static void setIfPresent(Span span, String name, @Nullable String value) {
    if (value != null) {
      span.setAttribute(name, value);
    }
  }
}
