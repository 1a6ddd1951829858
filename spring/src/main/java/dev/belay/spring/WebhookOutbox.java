package dev.belay.spring;

import dev.belay.Belay;
import dev.belay.inbox.Publication;
import dev.belay.model.EventId;
import dev.belay.model.OperationException;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.TenantMessage;
import java.util.function.Supplier;
import tools.jackson.databind.json.JsonMapper;

/**
 * Publishes events in the current Spring transaction. They are delivered only if it commits.
 * Thread-safe.
 */
public final class WebhookOutbox {
  private final Supplier<Belay> belay;
  private final SpringUnitOfWork unitOfWork;
  private final Supplier<JsonMapper> jsonMapper;

  WebhookOutbox(
      Supplier<Belay> belay, SpringUnitOfWork unitOfWork, Supplier<JsonMapper> jsonMapper) {
    this.belay = belay;
    this.unitOfWork = unitOfWork;
    this.jsonMapper = jsonMapper;
  }

  /**
   * Creates a publication whose body is {@code value}, serialized by the application's JSON mapper.
   */
  public Publication json(String type, Object value) {
    return Publication.of(type, jsonMapper.get().writeValueAsBytes(value), "application/json");
  }

  /**
   * Publishes in the current transaction. Outside a transaction, it commits immediately. Blocks.
   *
   * @throws IllegalArgumentException if {@code publication} has no destinations
   */
  public EventId publish(Publication publication) {
    return unitOfWork.runInTransaction(
        "Publishing", connection -> belay.get().outbox().publish(connection, publication));
  }

  /**
   * Publishes {@code message} to the endpoints of {@code tenant}, in the current transaction or a
   * new one.
   *
   * @throws OperationException if the message is rejected; the transaction can still commit
   */
  public TenantMessage publish(String tenant, NewMessage message) {
    // The exception is rethrown outside the callback, where it does not mark the caller's
    // transaction as rollback-only.
    Supplier<TenantMessage> result =
        unitOfWork.runInTransaction(
            "Publishing",
            connection -> {
              try {
                TenantMessage published =
                    belay.get().sending().publish(connection, tenant, message);
                return () -> published;
              } catch (OperationException exception) {
                return () -> {
                  throw exception;
                };
              }
            });
    return result.get();
  }
}
