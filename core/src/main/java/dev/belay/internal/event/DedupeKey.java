package dev.belay.internal.event;

import dev.belay.internal.crypto.HashLabels;
import dev.belay.internal.crypto.Sha256;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.UUID;

/**
 * A key that identifies an event, so that a repeated request is detected as a duplicate.
 *
 * @param hash 128 bits of the SHA-256 of the key's scope and name
 * @param contentFingerprint distinguishes a duplicate from a conflict under the same key
 * @param bodyFingerprint the fingerprint of the body alone, for comparison with keys that were
 *     stored in format 6
 */
public record DedupeKey(
    Role role, UUID hash, long contentFingerprint, long bodyFingerprint, Instant expiresAt) {

  /**
   * The fingerprint of a recovered event, which equals any other. Its body comes from the
   * provider's API, and differs from that of its webhook.
   */
  public static final long ANY_CONTENT = Long.MIN_VALUE;

  public DedupeKey(Role role, UUID hash, long contentFingerprint, Instant expiresAt) {
    this(role, hash, contentFingerprint, contentFingerprint, expiresAt);
  }

  /** How an event is treated if this key is already stored. */
  public enum Role {
    /** The event is a duplicate, or a conflict if its content differs. */
    IDENTITY,
    /** The event is a duplicate, or new if its content differs. The first event keeps the key. */
    NON_UNIQUE_ID,
    /** The event is a duplicate, or new if its content differs. A new event takes over the key. */
    LATEST,
    /** The event is rejected if its content differs, because a one-time token was reused. */
    SINGLE_USE,
    /** The event is stored, with a note that names the earlier event that it may duplicate. */
    SUSPECTED_DUPLICATE
  }

  /** Creates a key. The first of {@code nameParts} is its scope, such as the source name. */
  public static DedupeKey of(
      Role role, byte[] contentSha256, Instant expiresAt, String... nameParts) {
    ByteBuffer hash = ByteBuffer.wrap(Sha256.hashStrings(nameParts));
    return new DedupeKey(
        role,
        new UUID(hash.getLong(), hash.getLong()),
        ByteBuffer.wrap(contentSha256).getLong(),
        expiresAt);
  }

  /** Returns the key of a provider's unscoped event {@code id}, which matches any content. */
  public static DedupeKey ofProviderEvent(String source, String id, Instant expiresAt) {
    return new DedupeKey(
        Role.IDENTITY,
        Sha256.hashToUuid(HashLabels.DEDUPE_ID, source, "", id),
        ANY_CONTENT,
        expiresAt);
  }

  /**
   * Returns this key with the fingerprint of {@code contentSha256}, which covers more than the
   * body.
   */
  public DedupeKey withContentFingerprint(byte[] contentSha256) {
    return new DedupeKey(
        role, hash, ByteBuffer.wrap(contentSha256).getLong(), bodyFingerprint, expiresAt);
  }

  /**
   * Returns whether {@code storedFingerprint}, stored under this key, matches this key's content.
   */
  public boolean matchesContent(long storedFingerprint) {
    return storedFingerprint == contentFingerprint
        || storedFingerprint == bodyFingerprint
        || storedFingerprint == ANY_CONTENT
        || contentFingerprint == ANY_CONTENT;
  }
}
