package dev.belay.internal.sending;

import dev.belay.internal.store.tenant.TenantRepository;
import dev.belay.internal.tenant.FieldValidator;
import dev.belay.internal.tenant.KsuidGenerator;
import dev.belay.internal.tenant.OptimisticUpdate;
import dev.belay.internal.tenant.SendingContext;
import dev.belay.internal.tenant.TenantEditor;
import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.Tenant;
import dev.belay.model.sending.TenantSettings;
import dev.belay.model.sending.UpsertResult;
import dev.belay.sending.TenantService;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Validates and stores tenants. */
final class DefaultTenantService implements TenantService {
  private static final int MAX_NAME_LENGTH = 512;

  private final SendingContext context;
  private final TenantRepository repository;
  private final TenantEditor editor;

  DefaultTenantService(SendingContext context) {
    this.context = context;
    this.repository = context.store().getTenantRepository();
    this.editor = new TenantEditor(context.store());
  }

  @Override
  public Optional<Tenant> findTenant(String reference) {
    return repository.find(reference);
  }

  @Override
  public Tenant getTenant(String reference) {
    return findTenant(reference)
        .orElseThrow(() -> OperationException.notFound("application", reference));
  }

  @Override
  public Page<Tenant> listTenants(PageRequest pageRequest) {
    return listTenants(pageRequest, false, false);
  }

  @Override
  public Page<Tenant> listTenants(
      PageRequest pageRequest, boolean excludeWithoutEndpoints, boolean excludeAllDisabled) {
    KsuidGenerator.validateCursor("app_", pageRequest);
    return repository.list(pageRequest, excludeWithoutEndpoints, excludeAllDisabled);
  }

  @Override
  public Tenant getOrCreateTenant(TenantSettings settings) {
    return getOrCreateTenant(null, settings).value();
  }

  @Override
  public UpsertResult<Tenant> getOrCreateTenant(@Nullable String id, TenantSettings settings) {
    return editor.getOrCreateTenant(
        KsuidGenerator.validateOrGenerateId("app_", id, context.loop().instant()),
        validateSettings(settings));
  }

  @Override
  public Tenant updateTenant(String reference, UnaryOperator<TenantSettings> updater) {
    String id = getTenant(reference).id();
    Tenant updatedTenant =
        OptimisticUpdate.retryOnConflict(
            "application",
            () -> {
              TenantSettings current = getTenant(id).settings();
              return editor.updateTenant(
                  id, current, validateSettings(updater.apply(copySettings(current))));
            });

    context.notifyTenantChanged(updatedTenant.id());
    return updatedTenant;
  }

  @Override
  public void deleteTenant(String reference) {
    String id = getTenant(reference).id();
    editor.deleteTenant(id, context.config().get().getDeletionGracePeriod());
    context.notifyTenantChanged(id);
  }

  private static TenantSettings validateSettings(TenantSettings settings) {
    if (settings.name().isBlank()) {
      throw OperationException.invalidField("name", "cannot be empty.");
    }
    FieldValidator.validateLength("name", settings.name(), MAX_NAME_LENGTH);
    FieldValidator.validatePathSegment("uid", settings.uid());
    FieldValidator.validateRate(settings.rate());
    FieldValidator.validateMetadata(settings.metadata());
    return settings;
  }

  /**
   * Copies {@code settings}, so that an updater that mutates the metadata cannot alter the value
   * that the optimistic update compares against.
   */
  private static TenantSettings copySettings(TenantSettings settings) {
    return new TenantSettings(
        settings.name(), settings.uid(), settings.rate(), new LinkedHashMap<>(settings.metadata()));
  }
}
