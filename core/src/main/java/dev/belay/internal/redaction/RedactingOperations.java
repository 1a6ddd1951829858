package dev.belay.internal.redaction;

import dev.belay.internal.access.Actor;
import dev.belay.internal.access.AuditAction;
import dev.belay.internal.access.PayloadAccessException;
import dev.belay.internal.ingest.event.StoredCredentialRedactor;
import dev.belay.internal.operations.DefaultOperations;
import dev.belay.internal.store.ingest.RejectionRepository;
import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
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
import dev.belay.model.operations.ReconcileRequest;
import dev.belay.model.operations.ReconciliationStatus;
import dev.belay.model.operations.Rejection;
import dev.belay.model.operations.SearchFilter;
import dev.belay.model.operations.SystemStatus;
import dev.belay.operations.Operations;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Removes from each result what the current {@link Actor} may not read, and refuses the filters
 * that would reveal it. The admin API and the console read only through this class.
 */
public final class RedactingOperations implements Operations {
  private final DefaultOperations delegate;
  private final StoredCredentialRedactor credentialRedactor;
  private final ListReadAuditor auditor;

  public RedactingOperations(
      DefaultOperations delegate,
      StoredCredentialRedactor credentialRedactor,
      ListReadAuditor auditor) {
    this.auditor = auditor;
    this.delegate = delegate;
    this.credentialRedactor = credentialRedactor;
  }

  @Override
  public Page<EventSummary> searchEvents(SearchFilter filter, PageRequest pageRequest) {
    authorizeFilter(filter);
    return delegate.searchEvents(filter, pageRequest);
  }

  @Override
  public Page<DeliverySummary> searchDeliveries(SearchFilter filter, PageRequest pageRequest) {
    authorizeFilter(filter);
    if (!canReadPayloads()) {
      return new RedactedCauseSearch(delegate)
          .searchDeliveries(filter, pageRequest)
          .map(ResultRedactor::redactDelivery);
    }
    Page<DeliverySummary> page = delegate.searchDeliveries(filter, pageRequest);
    auditQuotations("deliveries", page.data(), ResultRedactor::redactDelivery);
    return page;
  }

  @Override
  public MatchCount countEvents(SearchFilter filter) {
    authorizeFilter(filter);
    return delegate.countEvents(filter);
  }

  @Override
  public MatchCount countDeliveries(SearchFilter filter) {
    authorizeFilter(filter);
    if (canReadPayloads() || filter.cause() == null) {
      return delegate.countDeliveries(filter);
    }
    // A count by the stored cause would confirm a guess of its hidden part.
    Page<DeliverySummary> page = searchDeliveries(filter, PageRequest.first(PageRequest.MAX_LIMIT));
    return new MatchCount(page.data().size(), page.next() == null);
  }

  @Override
  public Page<EventSummary> tailEvents(SearchFilter filter, PageRequest pageRequest) {
    authorizeFilter(filter);
    return delegate.tailEvents(filter, pageRequest);
  }

  @Override
  public Optional<EventDetails> findEventDetails(EventId id) {
    return delegate
        .findEventDetails(id)
        .map(canReadPayloads() ? this::redactCredentials : ResultRedactor::redactDetails);
  }

  @Override
  public Optional<byte[]> findBody(EventId id) {
    if (!canReadPayloads()) {
      throw new PayloadAccessException("Reading a body");
    }
    return delegate.findBody(id);
  }

  /** Returns an empty prefix if the actor may not read bodies. */
  @Override
  public Optional<BodyPrefix> findBodyPrefix(EventId id, int maxBytes) {
    return delegate.findBodyPrefix(id, canReadPayloads() ? maxBytes : 0);
  }

  @Override
  public Map<EventId, DeliveryState> readDeliveryStates(List<EventId> eventIds) {
    return delegate.readDeliveryStates(eventIds);
  }

  @Override
  public List<DeadLetterGroup> listDeadLetterGroups() {
    List<DeadLetterGroup> groups = delegate.listDeadLetterGroups();
    if (canReadPayloads()) {
      auditQuotations(
          "dead-letter-causes",
          groups.stream().map(DeadLetterGroup::cause).toList(),
          DiagnosticRedactor::redactFailure);
      return groups;
    }
    // The groups that a full list omits may belong to one of the merged groups.
    return ResultRedactor.redactGroups(
        groups.size() < DeadLetterGroup.MAX_LISTED
            ? groups
            : delegate.getBacklogStatistics().readDeadLetterGroupsByCode());
  }

  @Override
  public List<HeldKey> listHeldKeys(String destination) {
    List<HeldKey> keys = delegate.listHeldKeys(destination);
    auditQuotations(
        "deliveries", keys.stream().map(HeldKey::first).toList(), ResultRedactor::redactDelivery);
    return keys.stream()
        .map(key -> new HeldKey(key.held(), redact(key.first(), ResultRedactor::redactDelivery)))
        .toList();
  }

  @Override
  public long countHeldKeys(String destination) {
    return delegate.countHeldKeys(destination);
  }

  @Override
  public Page<Rejection> listRejections(@Nullable String source, PageRequest pageRequest) {
    Actor actor = Actor.getCurrent();
    return delegate
        .listRejections(source, pageRequest)
        .map(rejection -> {
          if (!rejection.cause().equals(RejectionRepository.SECRET_OFFERED)) {
            auditQuotations("rejections", List.of(rejection), ResultRedactor::redactRejection);
            return redact(rejection, ResultRedactor::redactRejection);
          }
          if (!actor.canReadSecrets()) {
            return ResultRedactor.redactRejection(rejection);
          }
          auditor.recordRead(
              AuditAction.SECRET_READ, "source:" + rejection.source(), "offered secrets");
          return rejection;
        });
  }

  @Override
  public BulkAction startBulkAction(BulkActionRequest request) {
    if (!canReadPayloads()) {
      throw new PayloadAccessException("Starting an action");
    }
    return delegate.startBulkAction(request);
  }

  @Override
  public BulkAction reconcile(ReconcileRequest request) {
    return redactAction(delegate.reconcile(request));
  }

  @Override
  public Optional<BulkAction> cancelBulkAction(long id) {
    return delegate.cancelBulkAction(id).map(RedactingOperations::redactAction);
  }

  @Override
  public Optional<BulkAction> findBulkAction(long id) {
    return delegate.findBulkAction(id).map(RedactingOperations::redactAction);
  }

  @Override
  public Page<BulkAction> listBulkActions(PageRequest pageRequest) {
    return delegate.listBulkActions(pageRequest).map(RedactingOperations::redactAction);
  }

  @Override
  public boolean pause(String destination) {
    return delegate.pause(destination);
  }

  @Override
  public boolean resume(String destination) {
    return delegate.resume(destination);
  }

  @Override
  public OptionalLong retryNow(String destination) {
    return delegate.retryNow(destination);
  }

  @Override
  public boolean reportOutcome(DeliveryId deliveryId, String outcome) {
    return delegate.reportOutcome(deliveryId, outcome);
  }

  @Override
  public SystemStatus getStatus() {
    return redact(delegate.getStatus(), ResultRedactor::redactStatus);
  }

  /** See {@link DefaultOperations#findSourceStatus}. */
  public Optional<SystemStatus.SourceStatus> findSourceStatus(String name) {
    return delegate
        .findSourceStatus(name)
        .map(status -> redact(status, ResultRedactor::redactSourceStatus));
  }

  /** Redacts a status that the caller has read from the store. */
  public ReconciliationStatus redactReconciliation(ReconciliationStatus status) {
    return redact(status, ResultRedactor::redactReconciliation);
  }

  @Override
  public void backup(Path file) {
    delegate.backup(file);
  }

  private EventDetails redactCredentials(EventDetails details) {
    return new EventDetails(
        details.event(),
        details.sha256(),
        details.method(),
        details.path(),
        details.query(),
        credentialRedactor.redactHeaders(details.event().source(), details.headers()),
        details.deliveries(),
        details.attempts(),
        details.notes(),
        details.conflicts());
  }

  /** Records a read of {@code rows} if the actor sees a part that {@code redactor} would hide. */
  private <T> void auditQuotations(String listName, List<T> rows, UnaryOperator<T> redactor) {
    if (canReadPayloads() && rows.stream().anyMatch(row -> !redactor.apply(row).equals(row))) {
      auditor.recordRead(AuditAction.BODY_READ, listName, "errors that may quote a body");
    }
  }

  private static void authorizeFilter(SearchFilter filter) {
    if (canReadPayloads()) {
      return;
    }
    for (String name : filter.toMap().keySet()) {
      if (!ResultRedactor.VISIBLE_FILTER_NAMES.contains(name) && !name.equals("cause")) {
        throw new PayloadAccessException("The filter " + name);
      }
    }
  }

  private static BulkAction redactAction(BulkAction action) {
    return redact(action, ResultRedactor::redactAction);
  }

  private static <T> T redact(T result, UnaryOperator<T> redactor) {
    return canReadPayloads() ? result : redactor.apply(result);
  }

  private static boolean canReadPayloads() {
    return Actor.getCurrent().canReadPayloads();
  }
}
