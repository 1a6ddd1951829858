package dev.belay.inbox;

import static java.util.Objects.requireNonNullElse;

import dev.belay.internal.event.SchemaName;
import dev.belay.internal.store.jdbc.JdbcTransactions;
import dev.belay.internal.store.postgres.InboxRepository;
import dev.belay.internal.store.postgres.PostgresDatabase;
import dev.belay.model.Message;
import dev.belay.model.TransactionalHandler;
import dev.belay.spi.AttemptResult;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Applies an event once per consumer, however often it is delivered. The inbox row commits in the
 * same transaction as the event's effects, so neither exists without the other. Requires
 * PostgreSQL. Thread-safe, and its methods block.
 */
public final class Inbox {
  /**
   * Applies an event's effects, and returns the business outcome or null. The outcome is truncated
   * to 256 characters.
   */
  @FunctionalInterface
  public interface Effect<E extends Exception> {
    /** Writes on {@code connection}, without committing it, and returns the outcome or null. */
    @Nullable String apply(Connection connection) throws E, SQLException;
  }

  /**
   * The result of applying an event.
   *
   * @param first true if this call applied the event; false if it was already applied, in which
   *     case {@code outcome} is the outcome that was stored then
   */
  public record Applied(boolean first, @Nullable String outcome) {}

  private final InboxRepository repository;

  private Inbox(InboxRepository repository) {
    this.repository = repository;
  }

  /**
   * Creates an inbox for a worker that does not run Belay. Creates the table {@code belay.inbox} if
   * it is missing, but none of Belay's other tables.
   */
  public static Inbox over(DataSource dataSource) {
    return over(dataSource, SchemaName.DEFAULT.value());
  }

  /**
   * Like {@link #over(DataSource)}, but the table is in {@code schema}, which corresponds to the
   * {@code database-schema} setting.
   *
   * @throws IllegalArgumentException if {@code schema} is not a lower-case SQL identifier
   */
  public static Inbox over(DataSource dataSource, String schema) {
    return new Inbox(
        new InboxRepository(PostgresDatabase.openForInbox(dataSource, new SchemaName(schema))));
  }

  /**
   * Applies {@code effect} in a new transaction, unless {@code consumer} has already applied the
   * event. The transaction commits if the effect returns and rolls back if it throws.
   *
   * @param consumer a stable name for the code that applies the event
   * @throws E if {@code effect} throws it
   * @throws SQLException if the database fails
   * @throws IllegalArgumentException if {@code eventId} is blank
   */
  public <E extends Exception> Applied once(String consumer, String eventId, Effect<E> effect)
      throws E, SQLException {
    try (Connection connection = repository.openConnection()) {
      return JdbcTransactions.runInTransaction(
          connection, () -> applyOnce(connection, consumer, eventId, effect));
    }
  }

  /**
   * Applies {@code effect} in the caller's transaction, unless {@code consumer} has already applied
   * the event. The caller commits. A failed effect is rolled back to a savepoint. In auto-commit
   * mode, it runs in a new transaction.
   *
   * @throws E if {@code effect} throws it
   * @throws SQLException if the database fails
   * @throws IllegalArgumentException if {@code eventId} is blank
   */
  public <E extends Exception> Applied once(
      Connection connection, String consumer, String eventId, Effect<E> effect)
      throws E, SQLException {
    if (connection.getAutoCommit()) {
      return JdbcTransactions.runInTransaction(
          connection, () -> applyOnce(connection, consumer, eventId, effect));
    }
    return JdbcTransactions.runInSavepoint(
        connection, () -> applyOnce(connection, consumer, eventId, effect));
  }

  /**
   * Deletes the rows of events applied more than {@code maxAge} ago. A running Belay does this
   * automatically in its own database. An event that is delivered again after that is applied
   * again.
   */
  public void forgetOlderThan(Duration maxAge) {
    long cutoffMillis = System.currentTimeMillis() - maxAge.toMillis();
    boolean hasMore = true;
    while (hasMore) {
      hasMore = repository.deleteExpired(cutoffMillis);
    }
  }

  /**
   * Runs {@code handler}, unless {@code consumer} has already applied the event. The database ends
   * the transaction if a statement, or a gap between statements, exceeds {@code timeout}, so a
   * frozen process cannot hold it open. Belay calls this for transactional handlers; applications
   * use {@code once}.
   *
   * @param unitOfWork manages the transaction, or null for a plain JDBC transaction
   * @param rerunNumber zero, or the number of the replay that requested another run; each rerun is
   *     applied once
   * @throws IllegalStateException if {@code unitOfWork} supplies an auto-commit connection
   * @throws Exception if the handler or the database fails
   */
  public @Nullable String runHandler(
      String consumer,
      Message message,
      TransactionalHandler handler,
      Duration timeout,
      @Nullable UnitOfWork unitOfWork,
      int rerunNumber)
      throws Exception {
    Effect<Exception> effect =
        connection -> {
          String outcome = handler.handle(message, connection);
          if (Thread.interrupted()) {
            throw new InterruptedException("the handler exceeded its timeout");
          }
          return outcome;
        };
    return requireNonNullElse(unitOfWork, this::runInJdbcTransaction)
        .run(connection -> {
          if (connection.getAutoCommit()) {
            throw new IllegalStateException(
                "UnitOfWork supplied an auto-commit connection. With no transaction, a failure would lose the event.");
          }
          repository.setTransactionTimeout(connection, timeout);
          String eventId = message.id().toString();
          if (rerunNumber > 0) {
            // Also mark the original event as applied, in case no earlier run succeeded.
            repository.insertOrFindApplied(connection, consumer, eventId);
            eventId += "/rerun-" + rerunNumber;
          }
          return applyOnce(connection, consumer, eventId, effect).outcome();
        });
  }

  private @Nullable String runInJdbcTransaction(Effect<Exception> effect) throws Exception {
    try (Connection connection = repository.openConnection()) {
      return JdbcTransactions.runInTransaction(
              connection, () -> Optional.ofNullable(effect.apply(connection)))
          .orElse(null);
    }
  }

  private <E extends Exception> Applied applyOnce(
      Connection connection, String consumer, String eventId, Effect<E> effect)
      throws E, SQLException {
    if (eventId.isBlank()) {
      throw new IllegalArgumentException(
          "eventId is blank. Pass an id that is unique to the event.");
    }
    Optional<InboxRepository.AppliedEvent> previousEntry =
        repository.insertOrFindApplied(connection, consumer, eventId);
    if (previousEntry.isPresent()) {
      return new Applied(false, previousEntry.get().outcome());
    }
    String outcome =
        AttemptResult.Accepted.fromHandler(
                effect.apply(JdbcTransactions.createNonCommittingProxy(connection)))
            .outcome();
    repository.recordOutcome(connection, consumer, eventId, outcome);
    return new Applied(true, outcome);
  }
}
