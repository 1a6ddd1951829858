package dev.belay.internal.ingest;

import dev.belay.inbox.Outbox;
import dev.belay.inbox.Publication;
import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.event.DedupeKey;
import dev.belay.internal.event.IncomingEvent;
import dev.belay.internal.event.Route;
import dev.belay.internal.store.ingest.EventWriter;
import dev.belay.internal.store.jdbc.JdbcTransactions;
import dev.belay.internal.tracing.ApplicationTracing;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.Payload;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.BiFunction;

/** Routes a publication, and stores it on the caller's connection. */
public final class DefaultOutbox implements Outbox {

  private final EventWriter eventWriter;
  private final InstantSource clock;

  private final BiFunction<Event, List<String>, List<Route>> routeResolver;
  private final ApplicationTracing tracing;
  private volatile Duration dedupeWindow;

  /**
   * Creates an outbox.
   *
   * @param routeResolver returns an event's routes to the named destinations
   */
  public DefaultOutbox(
      EventWriter eventWriter,
      InstantSource clock,
      Duration dedupeWindow,
      BiFunction<Event, List<String>, List<Route>> routeResolver,
      ApplicationTracing tracing) {
    this.tracing = tracing;
    this.eventWriter = eventWriter;
    this.clock = clock;
    this.dedupeWindow = dedupeWindow;
    this.routeResolver = routeResolver;
  }

  public void configure(Duration dedupeWindow) {
    this.dedupeWindow = dedupeWindow;
  }

  @Override
  public EventId publish(Connection connection, Publication publication) throws SQLException {
    return tracing.tracePublication(
        publication.type(),
        /* tenant= */ null,
        traceparent -> storeEvent(connection, toIncomingEvent(publication, traceparent)));
  }

  private EventId storeEvent(Connection connection, IncomingEvent incomingEvent)
      throws SQLException {
    JdbcTransactions.TransactionCallback<EventId, SQLException> insertEvent =
        () -> eventWriter.storeInTransaction(connection, incomingEvent).eventId();
    return connection.getAutoCommit()
        ? JdbcTransactions.runInTransaction(connection, insertEvent)
        : insertEvent.run();
  }

  private IncomingEvent toIncomingEvent(Publication publication, String traceparent) {
    if (publication.destinations().isEmpty()) {
      throw new IllegalArgumentException(
          "The publication has no destinations. Set them with to(...).");
    }
    Instant now = clock.instant();
    String id = publication.id();
    var payload =
        new Payload(
            "POST",
            /* query= */ null,
            Headers.of("Content-Type", publication.contentType()),
            publication.body());
    Event event =
        Event.builder(SOURCE, now, payload)
            .traceparent(traceparent)
            .type(publication.type())
            .key(publication.key())
            .providerEventId(id)
            .build();
    byte[] bodyHash = Sha256.hashBytes(publication.body());
    return new IncomingEvent(
        event,
        bodyHash,
        id == null
            ? List.of()
            : List.of(
                DedupeKey.of(
                    DedupeKey.Role.IDENTITY,
                    bodyHash,
                    now.plus(dedupeWindow),
                    SOURCE,
                    publication.type(),
                    id)),
        routeResolver.apply(event, publication.destinations()));
  }
}
