package dev.belay.operations;

import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
import dev.belay.model.LedgerException;
import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.BodyPrefix;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.model.operations.DeadLetterGroup;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventDetails;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.HeldKey;
import dev.belay.model.operations.MatchCount;
import dev.belay.model.operations.ReconcileProgress;
import dev.belay.model.operations.ReconcileRequest;
import dev.belay.model.operations.Rejection;
import dev.belay.model.operations.SearchFilter;
import dev.belay.model.operations.SystemStatus;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The operator API of a running Belay: search, replay, discard, pause and status. Every method
 * blocks, and may throw {@link OperationException} or {@link LedgerException}. Thread-safe.
 */
public interface Operations {
  /**
   * Returns the events that match {@code filter}, newest first. With {@link SearchFilter#contains},
   * it returns what it has found after about a second, which may be nothing: see {@link Page#scan}.
   * The search is finished when {@link Page#next} is null.
   *
   * @throws OperationException of kind {@code INVALID} if {@code filter} has a state, destination,
   *     outcome, cause or action id, which apply only to deliveries
   */
  Page<EventSummary> searchEvents(SearchFilter filter, PageRequest pageRequest);

  /** Like {@link #searchEvents}, for deliveries. */
  Page<DeliverySummary> searchDeliveries(SearchFilter filter, PageRequest pageRequest);

  /** Counts the events that {@link #searchEvents} lists, for about a second at most. */
  MatchCount countEvents(SearchFilter filter);

  /** Counts the deliveries that {@link #searchDeliveries} lists, for about a second at most. */
  MatchCount countDeliveries(SearchFilter filter);

  /**
   * Returns the matching events that were committed after a cursor, oldest first, without waiting
   * for any. {@link Page#next} is always set, and calls that pass it on return each event once.
   *
   * @param pageRequest its cursor is the {@link Page#next} of the previous call, the id of the
   *     event after which to start, or null to start now
   * @throws OperationException as {@link #searchEvents} does
   */
  Page<EventSummary> tailEvents(SearchFilter filter, PageRequest pageRequest);

  /** Returns an event with its deliveries, attempts and notes. */
  Optional<EventDetails> findEventDetails(EventId id);

  /** Returns an event's body as it was received. */
  Optional<byte[]> findBody(EventId id);

  /** Returns the first {@code maxBytes} bytes of an event's body. */
  Optional<BodyPrefix> findBodyPrefix(EventId id, int maxBytes);

  /**
   * Returns, for each of {@code eventIds} that has deliveries, the delivery state that most needs
   * an operator's attention.
   */
  Map<EventId, DeliveryState> readDeliveryStates(List<EventId> eventIds);

  /**
   * Returns the dead letters grouped by destination and cause, largest group first. It returns at
   * most {@link DeadLetterGroup#MAX_LISTED} groups.
   */
  List<DeadLetterGroup> listDeadLetterGroups();

  /**
   * Returns the ordering keys with the most held deliveries at {@code destination}, largest count
   * first.
   */
  List<HeldKey> listHeldKeys(String destination);

  /**
   * Counts the ordering keys with held deliveries at {@code destination}. {@link #listHeldKeys}
   * returns at most 20 of them.
   */
  long countHeldKeys(String destination);

  /** Lists the recently rejected requests to {@code source}, or to all sources if it is null. */
  Page<Rejection> listRejections(@Nullable String source, PageRequest pageRequest);

  /**
   * Starts a replay, a discard or an erasure. A small action is finished on return. A large or
   * rate-limited one continues in the background, even after a restart. A dry run only counts.
   *
   * <p>An erasure, and any action with {@code contains}, first selects its matches. If this process
   * stops before that is complete, the action ends with a {@link BulkAction#error}.
   *
   * @throws OperationException if {@code request} is invalid
   */
  BulkAction startBulkAction(BulkActionRequest request);

  /**
   * Starts a reconciliation of one source, in place of any scheduled run that is in progress. It
   * waits up to three seconds for the action to finish. A longer one continues in the background,
   * even after a restart. A failure is reported in {@link ReconcileProgress#error}.
   *
   * @throws OperationException of kind {@code NOT_FOUND} if there is no such source, {@code
   *     INVALID} if it has no {@code reconcile} setting or {@code since} is invalid, and {@code
   *     CONFLICT} if an earlier action of the source is still running
   */
  BulkAction reconcile(ReconcileRequest request);

  /**
   * Cancels an action, and restores a replay's waiting deliveries to their earlier states. An
   * erasure restores nothing. Returns the action, which is unchanged if there was nothing left to
   * cancel, or empty if there is no such action.
   */
  Optional<BulkAction> cancelBulkAction(long id);

  /** Returns an action with its progress. */
  Optional<BulkAction> findBulkAction(long id);

  /** Lists replays, discards, erasures and reconciliations, newest first. */
  Page<BulkAction> listBulkActions(PageRequest pageRequest);

  /**
   * Pauses {@code destination}. No attempt starts on this node after this returns, or on other
   * nodes after one second. Returns false if there is no such destination.
   */
  boolean pause(String destination);

  /** Resumes {@code destination}. Returns false if there is no such destination. */
  boolean resume(String destination);

  /**
   * Makes the scheduled retries of {@code destination} due now. Returns their count, or empty if
   * there is no such destination.
   */
  OptionalLong retryNow(String destination);

  /**
   * Records the business outcome of a delivery. Returns false if there is no such delivery.
   *
   * @throws OperationException of kind {@code INVALID} if {@code outcome} is blank or longer than
   *     256 characters
   */
  boolean reportOutcome(DeliveryId deliveryId, String outcome);

  /** Returns the state and the counts of each source and destination. */
  SystemStatus getStatus();

  /**
   * Writes a consistent copy of the embedded database to a file that is missing or empty.
   *
   * @throws OperationException of kind {@code INVALID} if the database is PostgreSQL
   * @throws LedgerException if the copy cannot be written
   */
  void backup(Path file);
}
