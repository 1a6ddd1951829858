package dev.belay.internal.apikey;

import dev.belay.internal.access.ApiKey;
import dev.belay.internal.access.Role;
import dev.belay.internal.concurrent.MonotonicClock;
import dev.belay.internal.crypto.RandomBytes;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.store.access.ApiKeyRepository;
import dev.belay.internal.store.jdbc.StoreContext;
import dev.belay.internal.text.DurationFormat;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.LedgerException;
import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Creates, lists, revokes and verifies API keys. Thread-safe. */
public final class ApiKeyService {
  public static final int MAX_ACTIVE_KEYS = 1000;
  public static final int MAX_NAME_LENGTH = 100;
  public static final int MAX_DESTINATIONS = 100;
  public static final Duration MAX_LIFETIME = Duration.ofDays(36_500);

  /** Lets secret scanners recognize a token. */
  public static final String TOKEN_PREFIX = "belay_";

  private static final int TOKEN_BYTES = 24;
  private static final int TOKEN_LENGTH = TOKEN_PREFIX.length() + 2 * TOKEN_BYTES;
  private static final long LOOKUP_TIMEOUT_MILLIS = 2000;

  /** A new key, with the only copy of its token. */
  public record CreatedKey(ApiKey key, Secret token) {}

  private final ApiKeyRepository repository;
  private final ApiKeyCache cache;
  private final InstantSource clock;
  private final Supplier<Set<String>> pullDestinationNames;

  public ApiKeyService(StoreContext store, Supplier<Set<String>> pullDestinationNames) {
    this.repository = new ApiKeyRepository(store);
    this.cache = new ApiKeyCache(repository::readActiveKeys, MonotonicClock::getMillis);
    this.clock = store.clock();
    this.pullDestinationNames = pullDestinationNames;
  }

  /**
   * Creates a key. Blocks.
   *
   * @param lifetime null for a key that never expires
   * @throws OperationException if an argument is invalid, or {@link #MAX_ACTIVE_KEYS} keys are
   *     active
   */
  public CreatedKey createKey(
      String name, Role role, List<String> destinations, @Nullable Duration lifetime) {
    if (name.isBlank()
        || name.strip().length() > MAX_NAME_LENGTH
        || !LogSanitizer.sanitize(name.strip()).equals(name.strip())) {
      throw OperationException.invalidField(
          "name",
          "must be from 1 to " + MAX_NAME_LENGTH + " characters, without control characters.");
    }
    if (lifetime != null && (!lifetime.isPositive() || lifetime.compareTo(MAX_LIFETIME) > 0)) {
      throw OperationException.invalidField(
          "expires_in",
          "must be above zero and at most "
              + DurationFormat.format(MAX_LIFETIME)
              + ". Omit it for a key that never expires.");
    }
    List<String> distinctDestinations =
        destinations.stream().map(String::strip).distinct().toList();
    validateDestinations(role, distinctDestinations);
    Instant now = Instant.ofEpochMilli(clock.millis());
    // The id starts with the time, so that ids sort by age.
    String id =
        "key_%011x%s"
            .formatted(now.toEpochMilli(), HexFormat.of().formatHex(RandomBytes.generate(4)));
    var key =
        new ApiKey(
            id,
            name.strip(),
            role,
            distinctDestinations,
            now,
            lifetime == null ? null : now.plus(lifetime),
            null);
    String token = TOKEN_PREFIX + HexFormat.of().formatHex(RandomBytes.generate(TOKEN_BYTES));
    if (!repository.insertKey(key, Sha256.hashToUuid(token), MAX_ACTIVE_KEYS)) {
      throw OperationException.conflict(
          MAX_ACTIVE_KEYS + " API keys are active, which is the limit. Revoke one first.");
    }
    return new CreatedKey(key, new Secret(token));
  }

  /** Returns the destinations that a consumer key may name, in alphabetical order. */
  public List<String> listPullDestinationNames() {
    return pullDestinationNames.get().stream().sorted().toList();
  }

  /** Lists keys in every state, newest first. Blocks. */
  public Page<ApiKey> listKeys(PageRequest pageRequest) {
    pageRequest.validateCursor(cursor -> cursor.startsWith("key_"));
    return repository.listKeys(pageRequest);
  }

  /**
   * Revokes a key on this node at once, and on the others within a second. Returns empty if there
   * is no such key. Blocks.
   */
  public Optional<ApiKey> revokeKey(String id) {
    Optional<ApiKey> key = repository.revokeKey(id);
    cache.invalidate();
    return key;
  }

  /**
   * Returns the active key that has {@code token}. Does not block. The future fails with {@link
   * LedgerException} if the database cannot be read.
   */
  public CompletableFuture<Optional<ApiKey>> findKeyByToken(String token) {
    if (token.length() != TOKEN_LENGTH || !token.startsWith(TOKEN_PREFIX)) {
      return CompletableFuture.completedFuture(Optional.empty());
    }
    UUID hash = Sha256.hashToUuid(token);
    return findActiveKey(keysByHash -> Optional.ofNullable(keysByHash.get(hash)));
  }

  /** Like {@link #findKeyByToken}, for a key's id. */
  public CompletableFuture<Optional<ApiKey>> findKeyById(String id) {
    return findActiveKey(
        keysByHash -> keysByHash.values().stream().filter(key -> key.id().equals(id)).findAny());
  }

  private CompletableFuture<Optional<ApiKey>> findActiveKey(
      Function<Map<UUID, ApiKey>, Optional<ApiKey>> finder) {
    Function<Map<UUID, ApiKey>, Optional<ApiKey>> activeKeyFinder =
        finder.andThen(key -> key.filter(foundKey -> foundKey.isActiveAt(clock.instant())));
    CompletableFuture<Optional<ApiKey>> result = cache.findKey(activeKeyFinder);
    if (result.state() == CompletableFuture.State.SUCCESS) {
      return result;
    }
    return result
        .orTimeout(LOOKUP_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)
        .exceptionally(failure -> {
          // Metrics are needed most during a database outage, so a metrics key outlasts one.
          Optional<ApiKey> metricsKey =
              cache.findKeyIgnoringAge(activeKeyFinder).filter(key -> key.role() == Role.METRICS);
          if (metricsKey.isEmpty()) {
            throw new LedgerException(
                "the API key cannot be checked, because the database cannot be read", failure);
          }
          return metricsKey;
        });
  }

  private void validateDestinations(Role role, List<String> destinations) {
    if (role != Role.CONSUMER) {
      if (!destinations.isEmpty()) {
        throw OperationException.invalidField("destinations", "applies only to the role consumer.");
      }
      return;
    }
    if (destinations.isEmpty() || destinations.size() > MAX_DESTINATIONS) {
      throw OperationException.invalidField(
          "destinations",
          "must name from 1 to " + MAX_DESTINATIONS + " pull destinations for the role consumer.");
    }
    Set<String> knownNames = pullDestinationNames.get();
    for (String name : destinations) {
      if (!knownNames.contains(name)) {
        throw OperationException.invalidField(
            "destinations",
            "has \"%s\", which is not a destination of type pull."
                .formatted(LogSanitizer.sanitize(name, 100)));
      }
    }
  }
}
