package dev.belay.sending;

import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.PortalAccess;
import dev.belay.model.sending.SendingTask;
import dev.belay.model.sending.Tenant;
import dev.belay.model.sending.TenantMessage;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Sends webhooks to tenants' endpoints. A rejected operation throws {@link OperationException}.
 * Thread-safe.
 *
 * <pre>{@code
 * Tenant acme = sending.getTenantService().getOrCreateTenant(TenantSettings.of("acme"));
 * sending.getEndpointService(acme)
 *     .createEndpoint(EndpointSettings.of("https://acme.example/hooks"));
 * sending.publishAndCommit("acme", NewMessage.json("invoice.paid", "{\"id\":1}"));
 * }</pre>
 */
public interface SendingService {
  /** Returns the service that manages tenants. */
  TenantService getTenantService();

  /** Returns the service that manages event types. */
  EventTypeService getEventTypeService();

  /** Returns the service that manages {@code tenant}'s endpoints. */
  EndpointService getEndpointService(Tenant tenant);

  /** Returns the service that reads and resends {@code tenant}'s messages. */
  MessageService getMessageService(Tenant tenant);

  /**
   * Returns the service that manages the transformations, OAuth and TLS of {@code tenant}'s
   * endpoints.
   */
  EndpointOptionService getEndpointOptionService(Tenant tenant);

  /** Returns the service that creates and reads {@code tenant}'s polling endpoints. */
  PollingService getPollingService(Tenant tenant);

  /** Returns the service that manages {@code tenant}'s integrations. */
  IntegrationService getIntegrationService(Tenant tenant);

  /**
   * Returns the service that manages the endpoints that receive operational events, such as {@code
   * endpoint.created}. They belong to no tenant.
   */
  EndpointService getOperationalEndpointService();

  /**
   * Returns the services as the holder of a tenant's token may use them. They hide the event types
   * whose feature flags {@code access} lacks, and scheduled messages before their time. They do not
   * check {@link PortalAccess#permissions}.
   */
  TenantServices restrictTo(PortalAccess access);

  /** Returns a reader that omits what the holder of a portal token may not see. */
  PortalReader createPortalReader(PortalAccess access);

  /**
   * Returns the task with this id, or empty if there is none. A task is deleted when {@code
   * retention} has elapsed since its last update.
   */
  Optional<SendingTask> findTask(String id);

  /** Lists tasks by their start. A null {@code kind} or {@code finished} matches every task. */
  Page<SendingTask> listTasks(
      SendingTask.@Nullable Kind kind, @Nullable Boolean finished, PageRequest pageRequest);

  /**
   * Starts to publish {@code message} once to each tenant that exists now, and returns when the
   * task is stored. It skips a tenant that has used the message's {@code eventId}, and it ignores
   * the limit on a tenant's backlog.
   *
   * @param tenants up to 100 ids or uids of the only recipients, or an empty list for all tenants
   * @throws OperationException of kind {@code INVALID} or {@code TOO_LARGE}, as {@link
   *     #publishAndCommit} does
   */
  SendingTask broadcast(NewMessage message, List<String> tenants);

  /**
   * Returns why this node cannot decrypt endpoints' secrets, if its master key is missing or wrong.
   * While there is an error, this node delivers nothing to tenants. Does not block.
   */
  Optional<String> getMasterKeyError();

  /** Returns the service that issues portal tokens. */
  PortalTokenService getPortalTokenService();

  /**
   * Publishes in Belay's own transaction and commits it, so a rollback of the caller's transaction
   * does not undo it. {@code tenant} is an id or a uid. Blocks until the commit.
   *
   * @return the message, or the first one if an identical message had the same {@code eventId}
   * @throws OperationException of kind {@code CONFLICT} if a different message has the {@code
   *     eventId}
   * @throws OperationException of kind {@code NOT_FOUND} if there is no such tenant, {@code
   *     INVALID} if a field is invalid, {@code TOO_LARGE} if the payload exceeds {@code
   *     outbound.max-payload}, or {@code BACKLOG_FULL} if the tenant has too many undelivered
   *     messages
   */
  TenantMessage publishAndCommit(String tenant, NewMessage message);

  /**
   * Publishes in the caller's transaction, on Belay's PostgreSQL: a rollback sends nothing, and a
   * commit always sends. A full backlog does not fail the transaction. Blocks. In auto-commit mode,
   * it behaves like {@link #publishAndCommit}.
   *
   * @return the message, or the first one if an identical message had the same {@code eventId}
   * @throws OperationException of kind {@code CONFLICT} if a different message has the {@code
   *     eventId}; the transaction stays usable
   * @throws OperationException of kind {@code NOT_FOUND}, {@code INVALID} or {@code TOO_LARGE}, as
   *     {@link #publishAndCommit} does
   * @throws IllegalStateException if the database is not PostgreSQL
   * @throws SQLException if the database fails
   */
  TenantMessage publish(Connection connection, String tenant, NewMessage message)
      throws SQLException;
}
