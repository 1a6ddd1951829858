package dev.belay.internal.sending;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.access.AuditTarget;
import dev.belay.internal.store.jdbc.SqlCallback;
import dev.belay.internal.store.jdbc.SqlConnection;
import dev.belay.internal.store.tenant.IntegrationRepository;
import dev.belay.internal.store.tenant.TenantTokenRepository;
import dev.belay.internal.tenant.FieldValidator;
import dev.belay.internal.tenant.KsuidGenerator;
import dev.belay.internal.tenant.SendingContext;
import dev.belay.internal.tenant.TenantEditor;
import dev.belay.internal.tenant.TenantTokens;
import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.Integration;
import dev.belay.model.sending.PortalAccess;
import dev.belay.model.sending.PortalPermission;
import dev.belay.model.sending.Tenant;
import dev.belay.sending.IntegrationService;
import java.sql.SQLException;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;

/** Validates and stores one tenant's integrations, and the hashes of their keys. */
record DefaultIntegrationService(SendingContext context, Tenant tenant)
    implements IntegrationService {
  private static final String ID_PREFIX = "integ_";
  private static final int MAX_INTEGRATIONS = 1000;

  @Override
  public Integration createIntegration(String name, List<String> featureFlags) {
    validateSettings(name, featureFlags);
    String id = KsuidGenerator.generateId(ID_PREFIX, context.loop().instant());
    return runChange(
        id,
        AuditAction.INTEGRATION_CREATE,
        sql -> {
          if (getRepository().count(sql, tenant.id()) >= MAX_INTEGRATIONS) {
            throw OperationException.conflict(
                "An application can have " + MAX_INTEGRATIONS + " integrations. Delete one first.");
          }
          return getRepository().save(sql, tenant.id(), id, name, featureFlags);
        });
  }

  @Override
  public Integration getIntegration(String id) {
    return requireFound(id, getRepository().find(tenant.id(), id));
  }

  @Override
  public Page<Integration> listIntegrations(PageRequest pageRequest) {
    KsuidGenerator.validateCursor(ID_PREFIX, pageRequest);
    return getRepository().list(tenant.id(), pageRequest);
  }

  @Override
  public Integration updateIntegration(String id, String name, List<String> featureFlags) {
    validateSettings(name, featureFlags);
    return runChange(
        id,
        AuditAction.INTEGRATION_UPDATE,
        sql ->
            getRepository()
                .save(sql, tenant.id(), requireIntegration(sql, id).id(), name, featureFlags));
  }

  @Override
  public void deleteIntegration(String id) {
    runChange(
        id,
        AuditAction.INTEGRATION_DELETE,
        sql -> {
          getRepository().delete(sql, tenant.id(), requireIntegration(sql, id).id());
          return true;
        });
  }

  @Override
  public String rotateKey(String id) {
    String key = TenantTokens.generateToken(TenantTokens.INTEGRATION_PREFIX);
    runChange(
        id,
        AuditAction.INTEGRATION_ROTATE_KEY,
        sql ->
            TenantTokenRepository.rotateToken(
                sql,
                key,
                new PortalAccess(
                    tenant,
                    EnumSet.allOf(PortalPermission.class),
                    TenantTokenRepository.NEVER,
                    requireIntegration(sql, id).featureFlags(),
                    id),
                Instant.EPOCH));
    return key;
  }

  private <T> T runChange(String id, AuditAction action, SqlCallback<T> change) {
    return context
        .store()
        .runTransaction((sql, audit) -> {
          TenantEditor.lockTenant(sql, tenant.id());
          T result = change.run(sql);
          audit.record(action, AuditTarget.ofTenant(tenant.id()), id);
          return result;
        });
  }

  private Integration requireIntegration(SqlConnection sql, String id) throws SQLException {
    return requireFound(id, getRepository().find(sql, tenant.id(), id));
  }

  private static Integration requireFound(String id, Optional<Integration> integration) {
    return integration.orElseThrow(() -> OperationException.notFound("integration", id));
  }

  private IntegrationRepository getRepository() {
    return context.store().getIntegrationRepository();
  }

  private static void validateSettings(String name, List<String> featureFlags) {
    if (name.isBlank()) {
      throw OperationException.invalidField("name", "cannot be empty.");
    }
    FieldValidator.validateLength("name", name, FieldValidator.MAX_NAME_LENGTH);
    FieldValidator.validateLabels("featureFlags", featureFlags);
  }
}
