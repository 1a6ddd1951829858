package dev.belay.internal.provider.signature;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.provider.request.ParsedRequest;
import dev.belay.internal.provider.request.ValueLocation;
import dev.belay.model.Headers;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;

/** Signs requests as the provider does, for a scheme with a shared secret. */
public record RequestSigner(SignatureScheme scheme) {
  private static final String SHA1_HEADER = "X-Hub-Signature";

  /**
   * Returns whether the scheme is an HMAC in a header that can be recomputed. A new timestamp is
   * signed only together with the body, since it would otherwise authenticate an unsigned body.
   */
  public boolean canResign() {
    JwtRule jwtRule = scheme.jwtRule();
    boolean isHmac =
        jwtRule == null
            ? scheme.algorithm().isHmac()
            : jwtRule.hasSharedKey() && jwtRule.bodyHashClaim() != null;
    return isHmac
        && scheme.signatureField().getPrimaryLocation().kind() == ValueLocation.Kind.HEADER
        && (!hasTimestampHeader() || scheme.signedContent().coversBody());
  }

  /**
   * Returns whether {@code key} produced the signature of {@code request}, regardless of its age.
   */
  public boolean isSignedBy(ParsedRequest request, String url, VerificationKey key) {
    List<byte[]> message =
        scheme.signedContent().buildMessage(request, readTimestamp(request), url);
    return message != null && key.verifyAny(message, readSignatures(request));
  }

  /**
   * Returns the request's headers, signed with {@code key} as of {@code now}.
   *
   * @param requestWithHeaders returns a copy of {@code request} that has the headers passed to it
   */
  public Headers resignHeaders(
      ParsedRequest request,
      String url,
      VerificationKey.Shared key,
      Instant now,
      Function<Headers, ParsedRequest> requestWithHeaders) {
    if (!hasTimestampHeader()) {
      return replaceSignature(request, url, key);
    }
    TimestampRule timestampRule = requireNonNull(scheme.timestampRule());
    String time = timestampRule.format().resolveFormat(readTimestamp(request)).format(now);
    Headers headers = request.getRequest().headers();
    ParsedRequest updatedRequest = request;
    if (!isTimestampInSignatureField()) {
      headers =
          headers.with(
              timestampRule.field().getPrimaryLocation().name(),
              timestampRule.field().formatItem(time));
      updatedRequest = requestWithHeaders.apply(headers);
    }
    List<byte[]> message = scheme.signedContent().buildMessage(updatedRequest, time, url);
    return message == null
        ? request.getRequest().headers()
        : headers.with(
            scheme.signatureField().getPrimaryLocation().name(),
            formatSignatures(message, time, key));
  }

  /**
   * Re-signs a request whose scheme has no timestamp header. A signature that is still valid is
   * left exactly as it was sent.
   */
  private Headers replaceSignature(ParsedRequest request, String url, VerificationKey.Shared key) {
    Headers headers = request.getRequest().headers();
    List<byte[]> message =
        scheme.signedContent().buildMessage(request, readTimestamp(request), url);
    if (message == null || lacksSignedHeader(headers)) {
      return headers;
    }
    byte[] signature = key.sign(message);
    for (byte[] storedSignature : readSignatures(request)) {
      if (Arrays.equals(storedSignature, signature)) {
        return headers;
      }
    }
    SignatureField signatureField = scheme.signatureField();
    String encodedSignature = scheme.encoding().encode(signature);
    headers =
        signatureField.replaceHeaderValues(
            headers, value -> signatureField.findPrefix(value) + encodedSignature);
    return replaceSha1Signature(headers, message, key);
  }

  /**
   * Recomputes {@code X-Hub-Signature} if present. GitHub and Meta send this HMAC-SHA1 in addition
   * to the HMAC-SHA256, and older applications verify only the former.
   */
  private Headers replaceSha1Signature(
      Headers headers, List<byte[]> message, VerificationKey.Shared key) {
    if (key instanceof HmacKey hmacKey
        && scheme
            .signatureField()
            .getPrimaryLocation()
            .name()
            .equalsIgnoreCase(SHA1_HEADER + "-256")
        && headers.getFirst(SHA1_HEADER) != null) {
      byte[] signature = hmacKey.sign(SignatureAlgorithm.HMAC_SHA1, message);
      return headers.with(SHA1_HEADER, "sha1=" + scheme.encoding().encode(signature));
    }
    return headers;
  }

  /**
   * Returns whether a signed header, such as Host, was not stored, in which case the signed text
   * cannot be rebuilt.
   */
  private boolean lacksSignedHeader(Headers headers) {
    for (ValueLocation location : scheme.signedContent().getTemplate().locations()) {
      if (location.kind() == ValueLocation.Kind.HEADER
          && headers.getFirst(location.name()) == null) {
        return true;
      }
    }
    return false;
  }

  private boolean hasTimestampHeader() {
    TimestampRule timestampRule = scheme.timestampRule();
    return timestampRule != null
        && timestampRule.field().getPrimaryLocation().kind() == ValueLocation.Kind.HEADER;
  }

  private String readTimestamp(ParsedRequest request) {
    TimestampRule timestampRule = scheme.timestampRule();
    List<String> values =
        timestampRule == null ? List.of() : timestampRule.field().readValues(request);
    return values.isEmpty() ? "" : values.getFirst();
  }

  private List<byte[]> readSignatures(ParsedRequest request) {
    return scheme.encoding().decodeAll(scheme.signatureField().readValues(request));
  }

  /**
   * Returns whether the timestamp is an item of the signature's value, as in {@code
   * Stripe-Signature}.
   */
  public boolean isTimestampInSignatureField() {
    TimestampRule timestampRule = scheme.timestampRule();
    return timestampRule != null
        && timestampRule
            .field()
            .getPrimaryLocation()
            .equals(scheme.signatureField().getPrimaryLocation());
  }

  /** Returns the value of the signature field, with the newest secret as the primary key. */
  public String computeSignatureFieldValue(ParsedRequest request, String time, String url) {
    List<byte[]> message = scheme.signedContent().buildMessage(request, time, url);
    if (message == null) {
      throw new IllegalArgumentException(
          "The body is not in a format that this provider signs."
              + (scheme.signedContent().getTemplate().hasPlaceholder("sns-fields")
                  ? " " + SnsCanonicalizer.describeFormat()
                  : ""));
    }
    return formatSignatures(message, time, scheme.keys().getFirst());
  }

  /**
   * Returns the value of the signature field. If the field is a list, it has one signature per
   * secret, so that the receiver may use any secret during a rotation. The signature of {@code
   * primaryKey} is last, because there is an SDK that reads only the last signature.
   */
  private String formatSignatures(List<byte[]> message, String time, VerificationKey primaryKey) {
    SignatureField signatureField = scheme.signatureField();
    if (signatureField.template() != null) {
      return signatureField
          .template()
          .withValue("timestamp", time)
          .render(_ -> computeSignature(message, primaryKey));
    }
    var value = new StringJoiner(signatureField.separator());
    if (isTimestampInSignatureField()) {
      value.add(requireNonNull(scheme.timestampRule()).field().formatItem(time));
    }
    for (int i = signatureField.separator().isEmpty() ? -1 : scheme.keys().size() - 1;
        i >= 0;
        i--) {
      if (!scheme.keys().get(i).equals(primaryKey)) {
        value.add(formatSignature(message, scheme.keys().get(i)));
      }
    }
    return value.add(formatSignature(message, primaryKey)).toString();
  }

  private String formatSignature(List<byte[]> message, VerificationKey key) {
    return scheme.signatureField().formatItem(computeSignature(message, key));
  }

  private String computeSignature(List<byte[]> message, VerificationKey key) {
    return scheme.encoding().encode(((VerificationKey.Shared) key).sign(message));
  }
}
