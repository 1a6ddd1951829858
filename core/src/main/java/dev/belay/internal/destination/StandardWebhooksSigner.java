package dev.belay.internal.destination;

import dev.belay.internal.signing.SigningKey;
import dev.belay.model.EventId;
import dev.belay.model.ExternallyNamed;
import dev.belay.model.Headers;
import dev.belay.model.MessageIds;
import dev.belay.spi.Signer;
import java.time.Instant;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Signs attempts as the Standard Webhooks specification defines.
 *
 * @param keys newest first; each unexpired key adds a signature
 */
public record StandardWebhooksSigner(
    List<ExpiringKey> keys, HeaderNames headerNames, IdFormat idFormat) implements Signer {

  /** A signing key. {@code expiresAt} is null for the current key. */
  public record ExpiringKey(SigningKey signingKey, @Nullable Instant expiresAt) {}

  /** The names of the three signature headers: {@code webhook-*}, {@code svix-*}, or both. */
  public enum HeaderNames implements ExternallyNamed {
    STANDARD("standard"),
    SVIX("svix"),
    BOTH("both");

    private final String externalName;

    HeaderNames(String externalName) {
      this.externalName = externalName;
    }

    @Override
    public String getExternalName() {
      return externalName;
    }
  }

  /**
   * The format of the signed id: an event id for an operator's destination, or a message id for a
   * tenant's endpoint.
   */
  public enum IdFormat {
    EVENT,
    MESSAGE
  }

  @Override
  public Headers sign(EventId eventId, byte[] body, Instant now) {
    String id = idFormat == IdFormat.EVENT ? eventId.toString() : MessageIds.format(eventId);
    var signatures = new StringJoiner(" ");
    for (ExpiringKey key : keys) {
      if (key.expiresAt() == null || now.isBefore(key.expiresAt())) {
        signatures.add(key.signingKey().sign(id, now.getEpochSecond(), body));
      }
    }
    String timestamp = Long.toString(now.getEpochSecond());
    String signature = signatures.toString();
    return switch (headerNames) {
      case STANDARD -> createStandardHeaders(id, timestamp, signature);
      case SVIX -> createSvixHeaders(id, timestamp, signature);
      case BOTH ->
          createStandardHeaders(id, timestamp, signature)
              .append(createSvixHeaders(id, timestamp, signature));
    };
  }

  @Override
  public boolean isSlow() {
    for (ExpiringKey key : keys) {
      if (key.signingKey().getKind() == SigningKey.Kind.ED25519) {
        return true;
      }
    }
    return false;
  }

  private static Headers createStandardHeaders(String id, String timestamp, String signature) {
    return Headers.of(
        "webhook-id", id, "webhook-timestamp", timestamp, "webhook-signature", signature);
  }

  private static Headers createSvixHeaders(String id, String timestamp, String signature) {
    return Headers.of("svix-id", id, "svix-timestamp", timestamp, "svix-signature", signature);
  }
}
