package dev.belay.sending;

import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.Tenant;
import dev.belay.model.sending.TenantSettings;
import dev.belay.model.sending.UpsertResult;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Manages tenants. A {@code reference} is an id or a uid. Every method blocks. Thread-safe. Invalid
 * settings cause an {@link OperationException} of kind {@code INVALID}.
 */
public interface TenantService {
  /** Returns a tenant, or empty if there is none. */
  Optional<Tenant> findTenant(String reference);

  /**
   * Returns a tenant.
   *
   * @throws OperationException of kind {@code NOT_FOUND} if there is none
   */
  Tenant getTenant(String reference);

  /** Lists all tenants. */
  Page<Tenant> listTenants(PageRequest pageRequest);

  /**
   * Lists tenants, optionally without those that have no endpoint, or whose endpoints are all
   * disabled.
   */
  Page<Tenant> listTenants(
      PageRequest pageRequest, boolean excludeWithoutEndpoints, boolean excludeAllDisabled);

  /** Returns the tenant with the uid of {@code settings}, creating it if there is none. */
  Tenant getOrCreateTenant(TenantSettings settings);

  /**
   * Returns the tenant with this id or uid, creating it if there is none.
   *
   * @param id the existing id of a migrated tenant, or null to generate one
   */
  UpsertResult<Tenant> getOrCreateTenant(@Nullable String id, TenantSettings settings);

  /**
   * Updates a tenant. {@code updater} runs on the calling thread, and again if the tenant changes
   * concurrently.
   *
   * @throws OperationException of kind {@code NOT_FOUND} if there is no such tenant
   */
  Tenant updateTenant(String reference, UnaryOperator<TenantSettings> updater);

  /**
   * Deletes a tenant, and erases its payloads and dead letters: the first batch immediately, and
   * the rest in the background.
   *
   * @throws OperationException of kind {@code NOT_FOUND} if there is no such tenant
   */
  void deleteTenant(String reference);
}
