package dev.belay.internal.ingest.verification;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.belay.internal.crypto.HashLabels;
import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.provider.request.ValueLocation;
import dev.belay.internal.provider.signature.SignatureScheme;
import dev.belay.internal.provider.signature.VerificationKey;
import dev.belay.model.Headers;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Records how a stored event was verified. Only a marked event is re-signed, so an event that
 * arrived under weaker verification gains no signature from a later configuration.
 *
 * <p>The marker is stored as two {@code belay-verified} headers. They are never sent, and no sender
 * can supply them since {@code belay-*} headers are dropped. The first holds the scheme id, and the
 * second the key id and the signed URL. Storage formats up to 6 have only the first.
 *
 * @param signedUrl the signed URL without its query, if that was not the source's {@code
 *     public-url}
 */
public record VerificationMarker(
    String schemeId, @Nullable String keyId, @Nullable String signedUrl) {
  private static final String HEADER_NAME = "belay-verified";
  private static final List<byte[]> KEY_ID_MESSAGE =
      List.of(HashLabels.VERIFICATION_KEY_ID.getBytes(UTF_8));

  static String computeSchemeId(SignatureScheme scheme) {
    String signedTemplate =
        scheme.signedContent().getTemplate().render(ValueLocation::toStoredString);
    return HexFormat.of()
        .formatHex(
            Sha256.hashStrings(scheme.signatureField().toStoredString(), signedTemplate), 0, 4);
  }

  /** A truncated HMAC, which reveals no more about the secret than the stored signature does. */
  static String computeKeyId(VerificationKey.Shared key) {
    return HexFormat.of().formatHex(key.sign(KEY_ID_MESSAGE), 0, 8);
  }

  /** Returns null if {@code headers} have no marker. */
  static @Nullable VerificationMarker read(Headers headers) {
    List<String> values = headers.getAll(HEADER_NAME);
    if (values.size() < 2) {
      return values.isEmpty() ? null : new VerificationMarker(values.getFirst(), null, null);
    }
    String details = values.get(1);
    int spaceIndex = details.indexOf(' ');
    return spaceIndex < 0
        ? new VerificationMarker(values.getFirst(), details, null)
        : new VerificationMarker(
            values.getFirst(), details.substring(0, spaceIndex), details.substring(spaceIndex + 1));
  }

  public static Headers removeFrom(Headers headers) {
    return headers.without(HEADER_NAME::equals);
  }

  Headers addTo(Headers headers) {
    String details = signedUrl == null ? requireNonNull(keyId) : keyId + " " + signedUrl;
    return headers.append(Headers.of(HEADER_NAME, schemeId, HEADER_NAME, details));
  }
}
