package dev.belay.internal.store.tenant;

import dev.belay.internal.concurrent.Futures;
import dev.belay.internal.store.delivery.DeadLetterRepository;
import dev.belay.internal.store.ingest.EventWriter;
import dev.belay.internal.store.jdbc.AuditTrail;
import dev.belay.internal.store.jdbc.SqlCallback;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.model.OperationException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The entry point to the repositories for sending to tenants. Their methods block unless they
 * return a future. A method that takes a {@link SqlConnection} runs inside {@link #runTransaction}.
 */
public final class TenantStore {
  private final StoreContext store;
  private final EventWriter eventWriter;
  private final DeadLetterRepository deadLetterRepository;
  private final OperationalEventWriter operationalEventWriter;

  public TenantStore(
      StoreContext store, EventWriter eventWriter, DeadLetterRepository deadLetterRepository) {
    this.store = store;
    this.eventWriter = eventWriter;
    this.deadLetterRepository = deadLetterRepository;
    this.operationalEventWriter = new OperationalEventWriter(store);
  }

  public <I, O> MessageWriter<I, O> createMessageWriter(MessageWriter.Processor<I, O> processor) {
    return new MessageWriter<>(store, eventWriter, processor);
  }

  /**
   * Runs {@code callback} on the writer's thread, commits it and returns its result. If it throws
   * {@link OperationException}, its statements are rolled back and that exception is rethrown. A
   * savepoint keeps such a rejection from failing the other writes of the commit. {@code callback}
   * must not reject after it has recorded an audit entry.
   */
  public <T> T runTransaction(AuditTrail.Callback<T> callback) {
    return Futures.await(runTransactionAsync(callback));
  }

  <T> CompletableFuture<T> runTransactionAsync(AuditTrail.Callback<T> callback) {
    return store
        .submitAudited((sql, audit) -> runInSavepoint(sql, _ -> callback.run(sql, audit)))
        .thenApply(Supplier::get);
  }

  public TenantRepository getTenantRepository() {
    return new TenantRepository(store);
  }

  public TenantSearch getTenantSearch() {
    return new TenantSearch(store);
  }

  public TenantHealthSearch getTenantHealthSearch() {
    return new TenantHealthSearch(store);
  }

  public EndpointRepository getEndpointRepository() {
    return new EndpointRepository(store);
  }

  public EndpointHealthRepository getEndpointHealthRepository() {
    return new EndpointHealthRepository(store, operationalEventWriter);
  }

  public EventTypeRepository getEventTypeRepository() {
    return new EventTypeRepository(store);
  }

  public MessageSearch getMessageSearch() {
    return new MessageSearch(store);
  }

  public PortalMessageSearch getPortalMessageSearch() {
    return new PortalMessageSearch(store);
  }

  public EndpointDeliverySearch getEndpointDeliverySearch() {
    return new EndpointDeliverySearch(store);
  }

  public AttemptSearch getAttemptSearch() {
    return new AttemptSearch(store);
  }

  public MessageEditor getMessageEditor() {
    return new MessageEditor(store);
  }

  public TenantTaskRepository getTaskRepository() {
    return new TenantTaskRepository(store, getSendingTaskRepository());
  }

  public SendingTaskRepository getSendingTaskRepository() {
    return new SendingTaskRepository(store, operationalEventWriter);
  }

  public BroadcastRepository getBroadcastRepository() {
    return new BroadcastRepository(store, getSendingTaskRepository());
  }

  public ScheduledMessageRepository getScheduledMessageRepository() {
    return new ScheduledMessageRepository(store);
  }

  public IntegrationRepository getIntegrationRepository() {
    return new IntegrationRepository(store);
  }

  public TransformationRepository getTransformationRepository() {
    return new TransformationRepository(store);
  }

  public PollingRepository getPollingRepository() {
    return new PollingRepository(store);
  }

  /** {@code featureFlags} are those of a tenant's token, or null for the operator. */
  public MessageVisibility createVisibility(@Nullable List<String> featureFlags) {
    return new MessageVisibility(store, featureFlags);
  }

  public OperationalEventWriter getOperationalEventWriter() {
    return operationalEventWriter;
  }

  public TenantDeadLetterRepository getDeadLetterRepository() {
    return new TenantDeadLetterRepository(store, deadLetterRepository);
  }

  public TenantTokenRepository getTokenRepository() {
    return new TenantTokenRepository(store);
  }

  public IdempotencyKeyRepository getIdempotencyKeyRepository() {
    return new IdempotencyKeyRepository(store);
  }

  public ExpiredTokenCleaner getExpiredTokenCleaner() {
    return new ExpiredTokenCleaner(store);
  }

  /** Starts to store operational events, and to append to the logs of polling endpoints. */
  public void setOperationalEventRouter(OperationalEventWriter.Router router) {
    operationalEventWriter.setRouter(router);
    deadLetterRepository.setListener(
        new EndpointResultWriter(operationalEventWriter, getPollingRepository()));
  }

  private static <T> Supplier<T> runInSavepoint(SqlConnection sql, SqlCallback<T> callback)
      throws SQLException {
    sql.update("SAVEPOINT operation");
    Supplier<T> outcome;
    try {
      T result = callback.run(sql);
      outcome = () -> result;
    } catch (OperationException rejection) {
      sql.update("ROLLBACK TO SAVEPOINT operation");
      outcome =
          () -> {
            throw rejection;
          };
    }
    sql.update("RELEASE SAVEPOINT operation");
    return outcome;
  }
}
