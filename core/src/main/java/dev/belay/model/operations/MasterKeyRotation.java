package dev.belay.model.operations;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The progress of re-encrypting the stored secrets with a new master key. A key's id is a hash,
 * which does not reveal the key.
 *
 * @param keyId the id of the key that the secrets are re-encrypted with
 * @param previousKeyId the id of the key that was in use before, which equals {@code keyId} if the
 *     key did not change
 * @param finishedAt null while the rotation runs. Once it is set, no other key is needed.
 * @param totalCount the number of encrypted values when the rotation started
 * @param checkedCount the number of values checked so far, which includes values added since
 * @param reencryptedCount the number of checked values that were re-encrypted
 * @param unreadableCount the number of checked values that no key decrypts, which are unchanged
 */
public record MasterKeyRotation(
    String keyId,
    String previousKeyId,
    Instant startedAt,
    @Nullable Instant finishedAt,
    long totalCount,
    long checkedCount,
    long reencryptedCount,
    long unreadableCount) {}
