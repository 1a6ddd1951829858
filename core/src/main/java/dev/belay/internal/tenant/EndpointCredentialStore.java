package dev.belay.internal.tenant;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.masterkey.MasterKeyRing;
import dev.belay.internal.store.jdbc.SqlCallback;
import dev.belay.internal.store.masterkey.DeferredCiphertext;
import dev.belay.internal.store.tenant.EndpointRepository.StoredEndpoint;
import dev.belay.model.OperationException;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;

/** Reads and updates the encrypted credentials of one tenant's endpoints. Every method blocks. */
public record EndpointCredentialStore(SendingContext context, String tenantId) {
  public StoredEndpoint requireEndpoint(String reference) {
    return context
        .store()
        .getEndpointRepository()
        .find(tenantId, reference)
        .orElseThrow(() -> OperationException.notFound("endpoint", reference));
  }

  public EndpointCredentials loadCredentials(String reference) {
    StoredEndpoint storedEndpoint = requireEndpoint(reference);
    return EndpointCredentials.decrypt(context.masterKeyProvider().requireKeys(), storedEndpoint);
  }

  /** Applies a user's change, and returns the stored credentials. */
  public EndpointCredentials updateCredentials(
      String reference, AuditAction action, UnaryOperator<EndpointCredentials> updater) {
    return updateCredentials(reference, action, updater, _ -> true);
  }

  /** Also runs {@code extraWrite} in the transaction of the change. */
  public EndpointCredentials updateCredentials(
      String reference,
      AuditAction action,
      UnaryOperator<EndpointCredentials> updater,
      SqlCallback<?> extraWrite) {
    var editor = new EndpointEditor(context.store(), tenantId);
    EndpointCredentials credentials =
        replaceCredentials(
            reference,
            updater,
            (current, ciphertext) ->
                editor.runUpdate(
                    current.endpoint().id(),
                    action,
                    sql -> {
                      boolean isUpdated =
                          context
                              .store()
                              .getEndpointRepository()
                              .updateCredentials(sql, current, ciphertext.encrypt(sql))
                              .isPresent();
                      if (isUpdated) {
                        extraWrite.run(sql);
                      }
                      return isUpdated;
                    }));
    context.notifyTenantChanged(tenantId);
    return credentials;
  }

  /** Applies a change that Belay makes by itself, with no audit entry and no operational event. */
  void updateSilently(String reference, UnaryOperator<EndpointCredentials> updater) {
    replaceCredentials(
        reference,
        updater,
        (current, ciphertext) ->
            context
                .store()
                .runTransaction((sql, _) ->
                    context
                        .store()
                        .getEndpointRepository()
                        .updateCredentials(sql, current, ciphertext.encrypt(sql))
                        .isPresent()));
  }

  private EndpointCredentials replaceCredentials(
      String reference,
      UnaryOperator<EndpointCredentials> updater,
      BiPredicate<StoredEndpoint, DeferredCiphertext> conditionalWrite) {
    String id = requireEndpoint(reference).endpoint().id();
    MasterKeyRing masterKeys = context.masterKeyProvider().requireKeys();
    return OptimisticUpdate.retryOnConflict(
        "endpoint",
        () -> {
          StoredEndpoint current = requireEndpoint(id);
          return Optional.of(updater.apply(EndpointCredentials.decrypt(masterKeys, current)))
              .filter(credentials ->
                  conditionalWrite.test(current, credentials.encrypt(masterKeys, tenantId, id)));
        });
  }
}
