package dev.belay.internal.tenant;

import dev.belay.internal.crypto.EncryptionKey;
import dev.belay.internal.crypto.HashLabels;
import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.store.tenant.IdempotencyKeyRepository;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/**
 * Stores the results of one browser session's form submissions in the database, so that each
 * submission runs only once across all nodes. Every method blocks.
 *
 * <p>Unlike {@link IdempotencyService}, this class needs no master key: a result, which may contain
 * a portal link, is encrypted with a key derived from the session token. A reservation also lasts
 * as long as the session, so a slow or interrupted submission never runs a second time.
 */
public final class FormSubmissionStore {
  /**
   * Added to the session's lifetime, to cover clock skew between the node that checks the session
   * and the node that deletes expired rows.
   */
  private static final Duration RETENTION_MARGIN = Duration.ofHours(1);

  private final SendingContext context;
  private final IdempotencyKeyRepository keyRepository;
  private final String sessionToken;
  private final Instant sessionExpiry;
  private final EncryptionKey resultKey;

  public FormSubmissionStore(SendingContext context, String sessionToken, Instant sessionExpiry) {
    this.context = context;
    this.keyRepository = context.store().getIdempotencyKeyRepository();
    this.sessionToken = sessionToken;
    this.sessionExpiry = sessionExpiry;
    this.resultKey = EncryptionKey.derive(HashLabels.FORM_RESULT, sessionToken);
  }

  /**
   * Reserves {@code submissionId}. Returns true only for the first caller, which must then process
   * the submission.
   */
  public boolean reserve(String submissionId) {
    return keyRepository.reserveIdempotencyKey(computeRowKey(submissionId), computeRetention());
  }

  /**
   * Releases the reservation of a submission that changed nothing, so that {@code submissionId} can
   * be submitted again.
   */
  public void release(String submissionId) {
    keyRepository.releaseIdempotencyKey(computeRowKey(submissionId));
  }

  public void saveResult(String submissionId, byte[] result) {
    byte[] ciphertext = resultKey.encrypt(submissionId, result);
    keyRepository.saveResponse(computeRowKey(submissionId), _ -> ciphertext, computeRetention());
  }

  /** Returns empty until {@link #saveResult} has been called for {@code submissionId}. */
  public Optional<byte[]> findResult(String submissionId) {
    return keyRepository
        .findResponse(computeRowKey(submissionId))
        .flatMap(ciphertext -> resultKey.decrypt(submissionId, ciphertext));
  }

  private UUID computeRowKey(String submissionId) {
    return Sha256.hashToUuid(HashLabels.FORM_SUBMISSION, sessionToken, submissionId);
  }

  private Duration computeRetention() {
    return Duration.between(context.loop().instant(), sessionExpiry).plus(RETENTION_MARGIN);
  }
}
