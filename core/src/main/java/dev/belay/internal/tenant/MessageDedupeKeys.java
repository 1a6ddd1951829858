package dev.belay.internal.tenant;

import dev.belay.internal.crypto.HashLabels;
import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.event.DedupeKey;
import dev.belay.model.sending.NewMessage;
import dev.belay.model.sending.TenantMessage;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Creates the deduplication keys for a message's {@code eventId} and idempotency key. */
public final class MessageDedupeKeys {
  static final Duration IDEMPOTENCY_WINDOW = Duration.ofHours(12);

  /**
   * Svix's SDKs generate an idempotency key with this prefix for each request, and reuse the key
   * only with the same body.
   */
  private static final String GENERATED_KEY_PREFIX = "auto_";

  private static final byte[] CONSTANT_FINGERPRINT = new byte[Long.BYTES];

  private MessageDedupeKeys() {}

  public static UUID hashEventId(String tenantId, String eventId) {
    return createEventIdKey(tenantId, eventId, CONSTANT_FINGERPRINT, Instant.EPOCH).hash();
  }

  /**
   * Returns a message's deduplication keys. The {@code eventId} key stores a fingerprint of {@code
   * idempotencyKey}, so one row distinguishes two cases: a retried request gets the original
   * response, and a different request with the same {@code eventId} is rejected.
   */
  static List<DedupeKey> createKeys(
      String tenantId,
      @Nullable String eventId,
      @Nullable String idempotencyKey,
      Instant now,
      Duration dedupeWindow) {
    var keys = new ArrayList<DedupeKey>(3);
    if (idempotencyKey != null
        && (eventId == null || !idempotencyKey.startsWith(GENERATED_KEY_PREFIX))) {
      keys.add(
          DedupeKey.of(
              DedupeKey.Role.IDENTITY,
              CONSTANT_FINGERPRINT,
              now.plus(IDEMPOTENCY_WINDOW),
              TenantMessage.SOURCE,
              tenantId,
              HashLabels.MESSAGE_IDEMPOTENCY_KEY,
              idempotencyKey));
    }
    if (eventId != null) {
      byte[] requestFingerprint =
          idempotencyKey == null
              ? ByteBuffer.allocate(Long.BYTES)
                  .putLong(ThreadLocalRandom.current().nextLong())
                  .array()
              : Sha256.hashStrings(idempotencyKey);
      DedupeKey singleUseKey =
          createEventIdKey(tenantId, eventId, requestFingerprint, now.plus(dedupeWindow));
      keys.add(singleUseKey);
      keys.add(
          new DedupeKey(
              DedupeKey.Role.IDENTITY,
              singleUseKey.hash(),
              singleUseKey.contentFingerprint(),
              singleUseKey.expiresAt()));
    }
    return keys;
  }

  /**
   * Returns an idempotency key that is derived from the message's content, so only an identical
   * message has the same key. The key identifies a repeat even after the first message has been
   * erased.
   */
  static String deriveIdempotencyKey(NewMessage message, byte[] payloadSha256) {
    return GENERATED_KEY_PREFIX
        + HexFormat.of()
            .formatHex(
                Sha256.hashStrings(
                    message.type(),
                    HexFormat.of().formatHex(payloadSha256),
                    Objects.requireNonNullElse(message.orderingKey(), ""),
                    String.join(",", new TreeSet<>(message.channels())),
                    String.join(",", new TreeSet<>(message.tags()))));
  }

  private static DedupeKey createEventIdKey(
      String tenantId, String eventId, byte[] requestFingerprint, Instant expiresAt) {
    return DedupeKey.of(
        DedupeKey.Role.SINGLE_USE,
        requestFingerprint,
        expiresAt,
        TenantMessage.SOURCE,
        tenantId,
        HashLabels.MESSAGE_EVENT_ID,
        eventId);
  }
}
