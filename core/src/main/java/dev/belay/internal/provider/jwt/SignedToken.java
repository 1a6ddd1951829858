package dev.belay.internal.provider.jwt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.util.Base64;
import dev.belay.internal.provider.request.JsonStreams;
import dev.belay.internal.provider.request.ParsedRequest;
import dev.belay.internal.provider.signature.JwsAlgorithm;
import dev.belay.internal.provider.signature.JwtRule;
import dev.belay.internal.provider.signature.RejectionReason;
import dev.belay.internal.provider.signature.SignatureField;
import dev.belay.internal.provider.signature.VerificationKey;
import dev.belay.internal.text.LogSanitizer;
import java.text.ParseException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** A JWS in compact serialization that names an allowed algorithm. It is not yet verified. */
public final class SignedToken {
  static final JsonMapper JSON =
      JsonMapper.builder().enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS).build();

  /** Nimbus skips characters that are not base64, which an application's parser may not. */
  private static final Pattern COMPACT_FORM =
      Pattern.compile("[\\w-]++={0,2}\\.[\\w-]*+={0,2}\\.[\\w-]*+={0,2}");

  private static final int MAX_KEY_ID_LENGTH = 256;

  private final JWSObject jws;
  private final JwsAlgorithm algorithm;

  private SignedToken(JWSObject jws, JwsAlgorithm algorithm) {
    this.jws = jws;
    this.algorithm = algorithm;
  }

  /**
   * Returns the text of the request's token. A second token is rejected, since an application or
   * the re-signer could read the one that was not verified.
   */
  static String readText(SignatureField field, ParsedRequest request) {
    List<String> values =
        field.getPrimaryLocation().equals(JwtRule.WHOLE_BODY)
            ? readWholeBody(request.getContent())
            : field.readValues(request);
    if (values.isEmpty()) {
      throw new InvalidTokenException(
          RejectionReason.MISSING_SIGNATURE, "the request has no token in " + field + ".");
    }
    List<String> tokens =
        values.stream().filter(COMPACT_FORM.asMatchPredicate()).distinct().toList();
    if (tokens.size() > 1) {
      throw createMalformedException("the request has more than one token in " + field + ".");
    }
    return tokens.isEmpty() ? values.getFirst() : tokens.getFirst();
  }

  private static List<String> readWholeBody(byte[] content) {
    checkLength(content.length);
    String text = new String(content, UTF_8).strip();
    return text.isEmpty() ? List.of() : List.of(text);
  }

  private static void checkLength(int length) {
    if (length > JwtRule.MAX_TOKEN_LENGTH) {
      throw createMalformedException(
          "the token is over the limit of " + (JwtRule.MAX_TOKEN_LENGTH >> 10) + " KB.");
    }
  }

  static SignedToken parse(String text, List<JwsAlgorithm> allowedAlgorithms) {
    checkLength(text.length());
    if (!COMPACT_FORM.matcher(text).matches()) {
      throw createMalformedException(
          "the token is not a JWS, which is three base64url parts separated by dots. Check signature and signature-prefix.");
    }
    JWSObject jws;
    try {
      jws = JWSObject.parse(text);
    } catch (ParseException | RuntimeException _) {
      // Nimbus also throws unchecked exceptions for some invalid header parameters.
      throw createMalformedException("the token has an invalid header, or is not signed.");
    }
    JWSHeader header = jws.getHeader();
    if (header.getCriticalParams() != null || !header.isBase64URLEncodePayload()) {
      throw createMalformedException("the token's header has crit or b64, which are unsupported.");
    }
    if (header.getKeyID() != null && header.getKeyID().length() > MAX_KEY_ID_LENGTH) {
      throw createMalformedException(
          "the token's kid is over the limit of " + MAX_KEY_ID_LENGTH + " characters.");
    }
    String alg = header.getAlgorithm().getName();
    for (JwsAlgorithm algorithm : allowedAlgorithms) {
      if (algorithm.hasName(alg)) {
        return new SignedToken(jws, algorithm);
      }
    }
    throw new InvalidTokenException(
        RejectionReason.WRONG_ALGORITHM,
        "the token's alg is \"%s\", but algorithm is %s."
            .formatted(
                LogSanitizer.sanitize(alg, 20),
                allowedAlgorithms.stream()
                    .map(JwsAlgorithm::getExternalName)
                    .collect(Collectors.joining(" or "))));
  }

  private static InvalidTokenException createMalformedException(String detail) {
    return new InvalidTokenException(RejectionReason.MALFORMED_TOKEN, detail);
  }

  /** Returns the claims of the token in {@code field}, or empty if there is no well-formed one. */
  public static Optional<ObjectNode> findUnverifiedClaims(
      SignatureField field, ParsedRequest request, List<JwsAlgorithm> allowedAlgorithms) {
    try {
      return Optional.of(parse(readText(field, request), allowedAlgorithms).parseClaims());
    } catch (InvalidTokenException _) {
      return Optional.empty();
    }
  }

  public @Nullable String getKeyId() {
    return jws.getHeader().getKeyID();
  }

  JwsAlgorithm getAlgorithm() {
    return algorithm;
  }

  String getEncodedHeader() {
    return jws.getHeader().toBase64URL().toString();
  }

  /** Returns the DER encodings in the {@code x5c} header, starting with the signer's. */
  List<byte[]> listCertificates() {
    List<Base64> chain = jws.getHeader().getX509CertChain();
    return chain == null ? List.of() : chain.stream().map(Base64::decode).toList();
  }

  boolean isSignedBy(VerificationKey key) {
    return key.verifyAny(List.of(jws.getSigningInput()), List.of(jws.getSignature().decode()));
  }

  byte[] decodePayload() {
    return jws.getPayload().toBytes();
  }

  /** Parses the payload. Call it only after the signature has been verified. */
  ObjectNode parseClaims() {
    byte[] payload = decodePayload();
    if (JsonStreams.isUnambiguous(payload) && JSON.readTree(payload) instanceof ObjectNode claims) {
      return claims;
    }
    throw createMalformedException(
        "the token's payload is not a JSON object, or has a duplicate claim.");
  }
}
