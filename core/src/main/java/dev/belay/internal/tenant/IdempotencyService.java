package dev.belay.internal.tenant;

import dev.belay.internal.crypto.EncryptionKey;
import dev.belay.internal.crypto.HashLabels;
import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.masterkey.MasterKeyProvider;
import dev.belay.internal.masterkey.MasterKeyRing;
import dev.belay.internal.store.masterkey.EncryptedColumn;
import dev.belay.internal.store.tenant.IdempotencyKeyRepository;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Runs a request once per idempotency key, and returns the stored response to each repeated
 * request. Publishing uses {@link MessageDedupeKeys} instead.
 */
public final class IdempotencyService {
  /** How long a key stays reserved if its node crashes during the request. */
  private static final Duration RESERVATION_TIMEOUT = Duration.ofSeconds(30);

  private final MasterKeyProvider masterKeyProvider;
  private final IdempotencyKeyRepository keyRepository;

  public IdempotencyService(SendingContext context) {
    this.masterKeyProvider = context.masterKeyProvider();
    this.keyRepository = context.store().getIdempotencyKeyRepository();
  }

  /**
   * Runs {@code action} and stores its response, or returns the stored response for {@code
   * idempotencyKey}. Returns empty while another request with that key is running. Blocks. Nothing
   * is stored if {@code action} throws.
   *
   * <p>Responses are encrypted, because some contain a token. Without the master key, they are
   * encrypted with a key derived from {@code idempotencyKey}, which is not stored.
   */
  public Optional<byte[]> tryRunOnce(String scope, String idempotencyKey, Supplier<byte[]> action) {
    var derivedKey = EncryptionKey.derive(HashLabels.IDEMPOTENT_RESPONSE, scope, idempotencyKey);
    Optional<MasterKeyRing> masterKeys = masterKeyProvider.findKeys();

    UUID keyHash = Sha256.hashToUuid(scope, idempotencyKey);
    EncryptedColumn.Cell cell = EncryptedColumn.IDEMPOTENT_RESPONSE.toCell(keyHash.toString());

    if (keyRepository.reserveIdempotencyKey(keyHash, RESERVATION_TIMEOUT)) {
      byte[] response = runAndReleaseKeyOnFailure(keyHash, action);
      keyRepository.saveResponse(
          keyHash,
          sql -> {
            Optional<byte[]> ciphertext =
                masterKeys.isPresent()
                    ? masterKeys.get().tryEncrypt(sql, cell, response)
                    : Optional.empty();
            return ciphertext.orElseGet(
                () -> derivedKey.encrypt(cell.formatAssociatedData(), response));
          },
          MessageDedupeKeys.IDEMPOTENCY_WINDOW);
      return Optional.of(response);
    }
    return keyRepository
        .findResponse(keyHash)
        .map(encryptedResponse ->
            masterKeys
                .flatMap(keys -> keys.decrypt(cell, encryptedResponse))
                .or(() -> derivedKey.decrypt(cell.formatAssociatedData(), encryptedResponse))
                .orElseThrow(masterKeyProvider::createUnavailableException));
  }

  private byte[] runAndReleaseKeyOnFailure(UUID keyHash, Supplier<byte[]> action) {
    try {
      return action.get();
    } catch (RuntimeException exception) {
      keyRepository.releaseIdempotencyKey(keyHash);
      throw exception;
    }
  }
}
