package dev.belay.internal.tenant;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.access.AuditTarget;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.internal.store.jdbc.AuditTrail;
import dev.belay.internal.store.jdbc.SqlCallback;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.masterkey.DeferredCiphertext;
import dev.belay.internal.store.tenant.EndpointRepository;
import dev.belay.internal.store.tenant.EventTypeRepository;
import dev.belay.internal.store.tenant.OperationalEvent;
import dev.belay.internal.store.tenant.TenantRepository;
import dev.belay.internal.store.tenant.TenantStore;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.DeliveryId;
import dev.belay.model.ExternallyNamed;
import dev.belay.model.OperationException;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.EndpointSettings;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Creates, updates and deletes one tenant's endpoints, each in one transaction that holds the
 * tenant's lock. Every method blocks.
 */
public final class EndpointEditor {
  /**
   * A message can have one delivery per endpoint, so the limit on deliveries per event also limits
   * a tenant's endpoints.
   */
  private static final int MAX_ENDPOINTS = DeliveryId.MAX_PER_EVENT;

  private final TenantStore store;
  private final EndpointRepository repository;
  private final String tenantId;

  public EndpointEditor(TenantStore store, String tenantId) {
    this.store = store;
    this.repository = store.getEndpointRepository();
    this.tenantId = tenantId;
  }

  public Endpoint createEndpoint(
      String id,
      EndpointSettings settings,
      DeferredCiphertext encryptedCredentials,
      Set<String> hiddenTypes) {
    return runWithTenantLock((sql, audit) -> {
      TenantEditor.requireNoErasureInProgress(sql, tenantId, id);
      requireUnusedId(sql, id, null);
      requireUnusedId(sql, settings.uid(), null);
      requireActiveEventTypes(sql, settings.eventTypes(), hiddenTypes);
      if (repository.count(sql, tenantId) >= MAX_ENDPOINTS) {
        throw OperationException.conflict(
            "An application can have " + MAX_ENDPOINTS + " endpoints. Delete one first.");
      }
      audit.record(
          AuditAction.ENDPOINT_CREATE,
          AuditTarget.ofEndpoint(tenantId, id),
          describeHost(settings));
      return reportChange(
          sql,
          OperationalEvent.Type.ENDPOINT_CREATED,
          repository.insert(sql, tenantId, id, settings, encryptedCredentials.encrypt(sql)));
    });
  }

  /**
   * Replaces the endpoint's settings. Returns empty, and changes nothing, unless the stored
   * settings have {@code expectedVersion}. Changing the URL, or enabling the endpoint, resets its
   * failure record.
   */
  public Optional<Endpoint> updateEndpoint(
      String id, String expectedVersion, EndpointSettings settings, Set<String> hiddenTypes) {
    return runWithTenantLock((sql, audit) -> {
      Endpoint endpoint = requireEndpoint(sql, id);
      if (!endpoint.computeVersion().equals(expectedVersion)) {
        return Optional.empty();
      }
      EndpointSettings oldSettings = endpoint.settings();
      requireUnusedId(sql, settings.uid(), endpoint.id());
      requireActiveEventTypes(
          sql,
          settings.eventTypes().stream()
              .filter(type -> !oldSettings.eventTypes().contains(type))
              .toList(),
          hiddenTypes);
      repository.updateSettings(sql, endpoint, settings);
      if (settings.disabled() != oldSettings.disabled()
          || (!settings.disabled() && !settings.url().equals(oldSettings.url()))) {
        repository.setDisabledAndResetHealth(sql, endpoint, settings.disabled());
      }
      audit.record(
          AuditAction.ENDPOINT_UPDATE,
          AuditTarget.ofEndpoint(tenantId, endpoint.id()),
          describeHost(settings) + (settings.disabled() ? " disabled" : ""));
      Endpoint updatedEndpoint =
          reportChange(sql, OperationalEvent.Type.ENDPOINT_UPDATED, requireEndpoint(sql, id));
      if (settings.disabled() != oldSettings.disabled()) {
        reportChange(
            sql,
            settings.disabled()
                ? OperationalEvent.Type.ENDPOINT_DISABLED
                : OperationalEvent.Type.ENDPOINT_ENABLED,
            updatedEndpoint);
      }
      return Optional.of(updatedEndpoint);
    });
  }

  /**
   * Runs {@code conditionalWrite}, which changes something that belongs to the endpoint. If it
   * returns true, the change is audited and reported.
   */
  public boolean runUpdate(String id, AuditAction action, SqlCallback<Boolean> conditionalWrite) {
    return runWithTenantLock((sql, audit) -> {
      Endpoint endpoint = requireEndpoint(sql, id);
      boolean isUpdated = conditionalWrite.run(sql);
      if (isUpdated) {
        audit.record(action, AuditTarget.ofEndpoint(tenantId, id));
        reportChange(sql, OperationalEvent.Type.ENDPOINT_UPDATED, endpoint);
      }
      return isUpdated;
    });
  }

  /** Deletes the endpoint, and starts to discard its open deliveries. */
  public void deleteEndpoint(String idOrUid, Duration gracePeriod) {
    Endpoint deletedEndpoint =
        runWithTenantLock((sql, audit) -> {
          Endpoint endpoint = requireEndpoint(sql, idOrUid);
          repository.delete(sql, endpoint);
          audit.record(
              AuditAction.ENDPOINT_DELETE, AuditTarget.ofEndpoint(tenantId, endpoint.id()));
          store.getTaskRepository().startErasure(sql, tenantId, endpoint.id(), gracePeriod);
          return reportChange(sql, OperationalEvent.Type.ENDPOINT_DELETED, endpoint);
        });
    if (isOperational()) {
      // The erasure finds deliveries through their tenant's messages, which these events are not.
      store
          .getDeadLetterRepository()
          .discardDeadLetters(deletedEndpoint.getQueueName(), "its endpoint was deleted");
    }
  }

  private boolean isOperational() {
    return tenantId.equals(OperationalEvent.TENANT_ID);
  }

  private <T> T runWithTenantLock(AuditTrail.Callback<T> callback) {
    return store.runTransaction((sql, audit) -> {
      if (!isOperational()) {
        TenantEditor.lockTenant(sql, tenantId);
      }
      return callback.run(sql, audit);
    });
  }

  private Endpoint reportChange(SqlConnection sql, OperationalEvent.Type type, Endpoint endpoint)
      throws SQLException {
    if (!isOperational()) {
      store
          .getOperationalEventWriter()
          .storeEvent(
              sql,
              new OperationalEvent.EndpointChanged(
                  type, TenantRepository.find(sql, tenantId).orElseThrow(), endpoint, null));
    }
    return endpoint;
  }

  /** Omits the rest of the URL, which may contain a secret. */
  private static String describeHost(EndpointSettings settings) {
    return settings.url().isEmpty() ? "polling" : HttpUrl.parseStored(settings.url()).host();
  }

  private Endpoint requireEndpoint(SqlConnection sql, String idOrUid) throws SQLException {
    return EndpointRepository.find(sql, tenantId, idOrUid)
        .orElseThrow(() -> OperationException.notFound("endpoint", idOrUid))
        .endpoint();
  }

  private void requireUnusedId(
      SqlConnection sql, @Nullable String idOrUid, @Nullable String allowedOwnerId)
      throws SQLException {
    if (idOrUid != null
        && EndpointRepository.find(sql, tenantId, idOrUid)
            .filter(owner -> !owner.endpoint().id().equals(allowedOwnerId))
            .isPresent()) {
      throw OperationException.conflict(
          "Another endpoint of this application has the id or uid \"" + idOrUid + "\".");
    }
  }

  private void requireActiveEventTypes(
      SqlConnection sql, List<String> names, Set<String> hiddenTypes) throws SQLException {
    var unknownNames = new LinkedHashSet<>(names);
    if (isOperational()) {
      unknownNames.removeIf(
          name -> ExternallyNamed.findConstant(OperationalEvent.Type.class, name).isPresent());
    } else {
      EventTypeRepository.findActiveNames(sql, names).stream()
          .filter(name -> !hiddenTypes.contains(name))
          .forEach(unknownNames::remove);
    }
    if (!unknownNames.isEmpty()) {
      throw OperationException.invalidField(
          "eventTypes",
          (isOperational()
                  ? "names types that are not operational events of Belay: "
                  : "(filterTypes) names event types that are archived or not registered: ")
              + LogSanitizer.sanitize(String.join(", ", unknownNames), 300)
              + ".");
    }
  }
}
