package dev.belay.internal.store.postgres;

import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.LedgerException;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Prevents two applications in one schema from handling each other's events. A handler name passes
 * to another application only when its owner has stopped and has no unfinished deliveries.
 */
final class HandlerOwnerRepository {
  private static final Logger LOG = LoggerFactory.getLogger(HandlerOwnerRepository.class);
  private static final int TIMEOUT_MILLIS = 30_000;

  /** The part of a queue's name before {@code ~} is its handler's name. */
  private static final String SELECT_CONFLICT =
      """
      SELECT handler, application FROM belay.handler_owners o
      WHERE handler {in} AND CASE WHEN application = ? THEN false ELSE
        reserved_until > now()
        OR EXISTS (SELECT 1 FROM belay.nodes, unnest(shares) AS share
                   WHERE expires_at > now() AND split_part(share, '~', 1) = o.handler)
        OR EXISTS (SELECT 1 FROM belay.open_deliveries WHERE split_part(destination, '~', 1) = o.handler) END
      ORDER BY handler LIMIT 1
      """;

  private final PostgresDatabase database;
  private final String application;
  private final Set<String> handlers;

  HandlerOwnerRepository(PostgresDatabase database, String application, Set<String> handlers) {
    this.database = database;
    this.application = application;
    this.handlers = Set.copyOf(handlers);
  }

  /** Throws {@link LedgerException} if another application serves one of the handler names. */
  void registerHandlers() {
    try {
      database.runPooledTransaction(
          TIMEOUT_MILLIS,
          "",
          sql -> {
            database.lockSchema(sql);
            sql.queryFirst(
                    SELECT_CONFLICT,
                    row -> Map.entry(row.readString(), row.readString()),
                    handlers,
                    application)
                .ifPresent(conflict -> {
                  throw new LedgerException(
                      describeConflict(conflict.getKey(), conflict.getValue()));
                });
            return sql.update(
                """
                INSERT INTO belay.handler_owners (handler, application, reserved_until)
                SELECT unnest(?::text[]), ?, now() + interval '5 minutes'
                ON CONFLICT (handler) DO UPDATE SET application = excluded.application, reserved_until = excluded.reserved_until
                """,
                handlers,
                application);
          });
    } catch (SQLException exception) {
      throw new LedgerException(
          "Cannot register the handlers: " + exception.getMessage(), exception);
    }
  }

  void endReservation() {
    try {
      database.runPooledTransaction(
          TIMEOUT_MILLIS,
          "",
          sql ->
              sql.update(
                  "UPDATE belay.handler_owners SET reserved_until = now() WHERE application = ? AND handler {in}",
                  application,
                  handlers));
    } catch (SQLException exception) {
      LOG.debug("The reservation of the handler names was not ended, and will expire.", exception);
    }
  }

  private String describeConflict(String handler, String owner) {
    return """
    The application "%s" serves the handler "%s" in the schema %s, so "%s" would run its events. \
    Give each application its own database-schema, or rename one handler. If the application was only renamed, run: \
    DELETE FROM %s.handler_owners WHERE handler = '%s'\
    """
        .formatted(
            LogSanitizer.sanitize(owner),
            handler,
            database.getSchema(),
            LogSanitizer.sanitize(application),
            database.getSchema().toSql(),
            handler);
  }
}
