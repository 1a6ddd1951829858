package dev.belay.sending;

import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.Integration;
import java.util.List;

/**
 * Manages one tenant's integrations. An integration's key allows what a portal token with every
 * permission does, and does not expire. Every method blocks. Thread-safe. An unknown id causes an
 * {@link OperationException} of kind {@code NOT_FOUND}.
 */
public interface IntegrationService {
  /** Creates an integration, which has no key until {@link #rotateKey} is called. */
  Integration createIntegration(String name, List<String> featureFlags);

  /** Returns an integration. */
  Integration getIntegration(String id);

  /** Lists the tenant's integrations. */
  Page<Integration> listIntegrations(PageRequest pageRequest);

  /** Replaces an integration's settings. They apply to its current key too. */
  Integration updateIntegration(String id, String name, List<String> featureFlags);

  /** Deletes an integration, and revokes its key. */
  void deleteIntegration(String id);

  /** Returns a new key, and revokes the previous one. Only the key's hash is stored. */
  String rotateKey(String id);
}
