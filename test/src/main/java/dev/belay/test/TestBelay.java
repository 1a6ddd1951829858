package dev.belay.test;

import dev.belay.Belay;
import dev.belay.BelayBuilder;
import dev.belay.internal.ingest.IngestService;
import dev.belay.internal.ingest.TestRequestFactory;
import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.model.Answer;
import dev.belay.model.Request;
import dev.belay.model.operations.Attempt;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import javax.sql.DataSource;

/**
 * A real Belay on a temporary database and a {@link TestClock}, to which a test sends signed
 * webhooks. In Spring Boot, {@link BelayTest} provides one as a bean. Thread-safe.
 */
public final class TestBelay implements AutoCloseable {
  /** Unlike SLF4J, this prints to the console in a test that has no logging library. */
  private static final System.Logger LOG = System.getLogger(TestBelay.class.getName());

  private final Belay belay;
  private final IngestService ingress;
  private final TestResources resources;
  private final DeliveryWatcher watcher;
  private final TestClock clock;
  private volatile boolean closed;

  TestBelay(Belay belay, TestResources resources) {
    this.belay = belay;
    this.resources = resources;
    ingress = (IngestService) belay.reception();
    InstantSource engineClock = ingress.getClock();
    watcher = new DeliveryWatcher(belay.operations(), engineClock);
    clock = new TestClock(resources.loop, engineClock, watcher);
  }

  /**
   * Starts Belay on SQLite, in a temporary directory. With {@code belay-http} on the class path it
   * delivers to URLs, and tenants' endpoints may be on loopback.
   *
   * @param configuration adds the sources, destinations and handlers, but no data source
   */
  public static TestBelay start(Consumer<BelayBuilder> configuration) {
    return start(configuration, TestResources::addTemporaryDirectory);
  }

  /**
   * Like {@link #start(Consumer)}, in a temporary schema of the PostgreSQL database {@code
   * dataSource}. Transactional handlers and the outbox need this.
   */
  public static TestBelay start(DataSource dataSource, Consumer<BelayBuilder> configuration) {
    return start(
        configuration,
        (resources, builder) ->
            resources.addTemporarySchema(builder.dataSource(dataSource), dataSource));
  }

  private static TestBelay start(
      Consumer<BelayBuilder> configuration, BiConsumer<TestResources, BelayBuilder> databaseAdder) {
    var resources = new TestResources();
    try {
      BelayBuilder builder =
          Belay.builder().set("outbound", Map.of("allow-networks", List.of("127.0.0.0/8")));
      resources.addHttpTransport(builder);
      configuration.accept(builder);
      databaseAdder.accept(resources, builder);
      return new TestBelay(builder.loop(resources.loop).start(), resources);
    } catch (Throwable failure) {
      try (resources) {
        throw failure;
      }
    }
  }

  /** Returns the engine, for publishing, searching and replaying. */
  public Belay getBelay() {
    return belay;
  }

  /** Returns the engine's clock. */
  public TestClock getClock() {
    return clock;
  }

  /** Sends a webhook with {@code body}, as {@link #send(String, TestWebhook)} does. */
  public Answer send(String source, String body) {
    return send(source, TestWebhook.of(body));
  }

  /**
   * Signs {@code webhook}, sends it to {@code source}, and waits for the attempts that are due.
   *
   * @throws AssertionError if the response is not a 2xx
   * @throws IllegalArgumentException as {@link #createRequest} does
   */
  public Answer send(String source, TestWebhook webhook) {
    if (closed) {
      throw new IllegalStateException("This TestBelay is closed.");
    }
    Request request = createRequest(source, webhook);
    Instant sentAt = clock.instant();
    Answer response = belay.receive(source, request);
    if (response.status() / 100 != 2) {
      throw new AssertionError(
          "The source \"%s\" responded with %d: %s"
              .formatted(source, response.status(), watcher.describeRejection(source, sentAt)));
    }
    watcher.awaitDueAttempts();
    return response;
  }

  /**
   * Returns {@code webhook} signed for {@code source}, at the clock's time. A source that verifies
   * with a public key or a certificate trusts a generated key instead from then on.
   *
   * @throws IllegalArgumentException if there is no such source, or if {@code webhook} is not in a
   *     format that its provider signs
   */
  public Request createRequest(String source, TestWebhook webhook) {
    SourceDefinition definition = ingress.findIngressSource(source);
    if (definition == null) {
      throw new IllegalArgumentException(
          "source is \"%s\", but there is no such source.".formatted(source));
    }
    if (!TestRequestFactory.hasSharedSecret(definition.variants().getLast())) {
      definition = PublicKeyReplacer.replaceKeys(definition);
      ingress.configureSources(List.of(definition), List.of());
    }
    return webhook.createRequest(definition, clock.instant());
  }

  /**
   * Waits for the attempts that are due, and returns the newest delivery to {@code destination}.
   * After a failed attempt, its state is {@code PENDING} or {@code DEAD}, and the cause is logged.
   *
   * @throws AssertionError if {@code destination} gets no delivery within 10 seconds
   */
  public DeliverySummary awaitDelivery(String destination) {
    DeliverySummary delivery = watcher.awaitNewestDelivery(destination);
    List<Attempt> attempts =
        delivery.state() == DeliveryState.DELIVERED ? List.of() : listAttempts(delivery);
    if (!attempts.isEmpty()) {
      Attempt last = attempts.getLast();
      LOG.log(
          System.Logger.Level.WARNING,
          "Attempt {0} at the delivery to \"{1}\" failed: {2}",
          last.number(),
          destination,
          Objects.requireNonNullElse(last.error(), "HTTP " + last.status()));
    }
    return delivery;
  }

  /** Returns the attempts at {@code delivery}, oldest first, each with its status or its error. */
  public List<Attempt> listAttempts(DeliverySummary delivery) {
    return belay.operations().findEventDetails(delivery.eventId()).stream()
        .flatMap(event -> event.attempts().stream())
        .filter(attempt -> attempt.deliveryId().equals(delivery.id()))
        .toList();
  }

  /**
   * Discards all unfinished deliveries, and hides earlier events from {@link #awaitDelivery}, for
   * tests that share an instance. Their ids still count as duplicates.
   */
  public void reset() {
    watcher.reset();
  }

  /** Stops Belay, and deletes its database. */
  @Override
  public void close() {
    closed = true;
    try (resources) {
      belay.close();
    }
  }
}
