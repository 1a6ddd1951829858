package dev.belay.internal.tenant;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.access.AuditTarget;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.tenant.TenantRepository;
import dev.belay.internal.store.tenant.TenantStore;
import dev.belay.internal.store.tenant.TenantTaskRepository;
import dev.belay.model.OperationException;
import dev.belay.model.sending.Tenant;
import dev.belay.model.sending.TenantSettings;
import dev.belay.model.sending.UpsertResult;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Creates, updates and deletes tenants, each in one transaction that first checks for conflicts.
 * Every method blocks.
 */
public final class TenantEditor {
  private final TenantStore store;
  private final TenantRepository repository;

  public TenantEditor(TenantStore store) {
    this.store = store;
    this.repository = store.getTenantRepository();
  }

  /** Creates a tenant, or returns the existing one that has the same ID or uid. */
  public UpsertResult<Tenant> getOrCreateTenant(String id, TenantSettings settings) {
    return store.runTransaction((sql, audit) -> {
      requireNoErasureInProgress(sql, id, null);
      Optional<Tenant> existingTenant = findByIdOrUid(sql, id, settings.uid());
      if (existingTenant.isPresent()) {
        return new UpsertResult<>(existingTenant.get(), false);
      }
      boolean isCreated = repository.insert(sql, id, settings);
      if (isCreated) {
        audit.record(AuditAction.TENANT_CREATE, AuditTarget.ofTenant(id));
      }
      return new UpsertResult<>(findByIdOrUid(sql, id, settings.uid()).orElseThrow(), isCreated);
    });
  }

  /**
   * Replaces the tenant's settings. Returns empty, and changes nothing, unless the stored settings
   * equal {@code expected}.
   */
  public Optional<Tenant> updateTenant(
      String id, TenantSettings expected, TenantSettings settings) {
    return store.runTransaction((sql, audit) -> {
      if (!lockTenant(sql, id).settings().equals(expected)) {
        return Optional.empty();
      }
      String uid = settings.uid();
      if (uid != null
          && TenantRepository.find(sql, uid).filter(owner -> !owner.id().equals(id)).isPresent()) {
        throw OperationException.conflict("Another application has the uid \"" + uid + "\".");
      }
      audit.record(AuditAction.TENANT_UPDATE, AuditTarget.ofTenant(id));
      return Optional.of(repository.update(sql, id, settings));
    });
  }

  /** Deletes the tenant and its endpoints, and starts to erase its messages. */
  public void deleteTenant(String id, Duration gracePeriod) {
    store.runTransaction((sql, audit) -> {
      lockTenant(sql, id);
      repository.delete(sql, id);
      audit.record(AuditAction.TENANT_DELETE, AuditTarget.ofTenant(id));
      return store.getTaskRepository().startErasure(sql, id, null, gracePeriod);
    });
  }

  public static Tenant lockTenant(SqlConnection sql, String id) throws SQLException {
    return TenantRepository.lock(sql, id)
        .orElseThrow(() -> OperationException.notFound("application", id));
  }

  /**
   * Rejects the ID of a deleted tenant or endpoint whose data is still being erased, because new
   * messages under that ID would be erased with the old ones.
   */
  static void requireNoErasureInProgress(
      SqlConnection sql, String tenantId, @Nullable String endpointId) throws SQLException {
    if (TenantTaskRepository.isErasureInProgress(sql, tenantId, endpointId)) {
      throw OperationException.conflict(
          "The application or endpoint with this id was deleted and is still being erased. Try again in a few minutes.");
    }
  }

  private static Optional<Tenant> findByIdOrUid(SqlConnection sql, String id, @Nullable String uid)
      throws SQLException {
    Optional<Tenant> tenantById = TenantRepository.find(sql, id);
    return tenantById.isPresent() || uid == null ? tenantById : TenantRepository.find(sql, uid);
  }
}
