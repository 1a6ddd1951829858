package dev.belay.internal.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.internal.ingest.verification.SignedUrlResolver;
import dev.belay.internal.provider.EventIdentityRules;
import dev.belay.internal.provider.RequestVariant;
import dev.belay.internal.provider.jwt.JwtSigner;
import dev.belay.internal.provider.request.FieldSelector;
import dev.belay.internal.provider.request.ParsedRequest;
import dev.belay.internal.provider.request.TimeFormat;
import dev.belay.internal.provider.request.ValueLocation;
import dev.belay.internal.provider.request.ValueTemplate;
import dev.belay.internal.provider.signature.JwtKeySource;
import dev.belay.internal.provider.signature.JwtRule;
import dev.belay.internal.provider.signature.RequestSigner;
import dev.belay.internal.provider.signature.SignatureAlgorithm;
import dev.belay.internal.provider.signature.SignatureScheme;
import dev.belay.internal.provider.signature.TimestampRule;
import dev.belay.internal.provider.signature.TwilioCanonicalizer;
import dev.belay.internal.provider.signature.VerificationKey;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Creates signed test requests in the format of a source's provider. */
public final class TestRequestFactory {
  /**
   * Changes that are applied to a test event before it is signed.
   *
   * @param headers replace the headers of the same name
   * @param newId whether to replace an id that the body has
   * @param claims a JSON object of claims for the request's JWT
   */
  public record Overrides(
      @Nullable String type, Headers headers, boolean newId, @Nullable String claims) {
    public static final Overrides NONE = new Overrides(null, Headers.NONE, false);

    public Overrides(@Nullable String type, Headers headers, boolean newId) {
      this(type, headers, newId, null);
    }
  }

  private TestRequestFactory() {}

  /**
   * Returns a signed request with {@code body}. If {@code body} is null, uses the source's sample
   * with a new id. The body is modified only where the provider writes its timestamp or signature
   * into it.
   *
   * @throws IllegalArgumentException with a message for the user, if only the provider can sign or
   *     the body does not suit the scheme
   */
  public static Request createRequest(
      SourceDefinition source, byte @Nullable [] body, Instant now) {
    return createRequest(source, body, Overrides.NONE, now);
  }

  /**
   * As {@link #createRequest(SourceDefinition, byte[], Instant)}, but {@code overrides} may modify
   * the body.
   */
  public static Request createRequest(
      SourceDefinition source, byte @Nullable [] body, Overrides overrides, Instant now) {
    RequestVariant variant = source.variants().getLast();
    requireSharedSecret(source, variant);
    SignatureScheme scheme = variant.scheme();
    String id = UUID.randomUUID().toString().replace("-", "");
    UnaryOperator<String> expandPlaceholders =
        text -> text.replace("$ID", id).replace("$NOW", TimeFormat.RFC3339.format(now));
    byte[] requestBody =
        body != null ? body : expandPlaceholders.apply(source.sample().body()).getBytes(UTF_8);
    var builder = new TestRequestBuilder(source, variant, Request.post(Headers.NONE, requestBody));
    String twilioQuery = TwilioCanonicalizer.createBodyHashQuery(requestBody);
    boolean isTwilio = scheme.signedContent().getTemplate().hasPlaceholder("twilio-fields");
    builder.setHeader(
        "Content-Type",
        isTwilio && twilioQuery == null ? "application/x-www-form-urlencoded" : "application/json");
    if (isTwilio && twilioQuery != null) {
      builder.addQueryParameter(twilioQuery);
    }
    source
        .sample()
        .headers()
        .forEach((name, value) -> builder.setHeader(name, expandPlaceholders.apply(value)));

    EventIdentityRules identityRules = variant.identityRules();
    applyOverrides(source, builder, identityRules, overrides);
    boolean canModifyBody = body == null && twilioQuery != null;
    // Add no id if the user's body has a guessed id, because a new id would hide that the body is a
    // duplicate.
    if (body == null
        || identityRules.guessedId().readValue(builder.parseEvents().getFirst()) == null) {
      setIfAbsent(builder, identityRules.id(), id, canModifyBody);
    }
    setIfAbsent(builder, identityRules.singleUseToken(), id, true);
    SourceDefinition.TopicFilter topicFilter = source.topicFilter();
    if (topicFilter != null) {
      String pattern = topicFilter.allowedTopics().patterns().stream().findFirst().orElse("*");
      setIfAbsent(builder, topicFilter.topicSelector(), pattern.replace("*", "test"), true);
    }
    setIfAbsent(builder, identityRules.type(), "belay.test", canModifyBody);
    setIfAbsent(builder, identityRules.key(), "test", canModifyBody);
    return buildSignedRequest(source, variant, builder, id, now);
  }

  /** Returns whether {@code variant} needs no signature, or has a key that can create one. */
  public static boolean hasSharedSecret(RequestVariant variant) {
    SignatureScheme scheme = variant.scheme();
    JwtRule jwtRule = scheme.jwtRule();
    if (jwtRule != null && !(jwtRule.keySource() instanceof JwtKeySource.Configured)) {
      return false; // Its secret, if any, is a credential for the key endpoint.
    }
    return (!scheme.algorithm().isAsymmetric() && (jwtRule == null || jwtRule.hasSharedKey()))
        || scheme.keys().stream().anyMatch(VerificationKey.Shared.class::isInstance);
  }

  static void requireSharedSecret(SourceDefinition source, RequestVariant variant) {
    if (source.awaitsSecret()) {
      throw new IllegalArgumentException(
          "Source %s has no secret yet. Register it with the provider, then set secret to the value that \"belay rejected\" shows."
              .formatted(source.name()));
    }
    if (!hasSharedSecret(variant)) {
      throw new IllegalArgumentException(
          "Source %s is verified with a public key, so only the provider can sign for it. Send a test event from the provider's side."
              .formatted(source.name()));
    }
  }

  static void applyOverrides(
      SourceDefinition source,
      TestRequestBuilder builder,
      EventIdentityRules identityRules,
      Overrides overrides) {
    builder.replaceHeaders(overrides.headers());
    if (overrides.claims() != null) {
      builder.addClaims(overrides.claims());
    }
    if (overrides.type() != null) {
      replaceType(source, builder, identityRules.type(), overrides.type());
    }
    if (overrides.newId()) {
      replaceId(source, builder, identityRules);
    }
  }

  /** {@code id} is the value of each signed header that the request lacks. */
  static Request buildSignedRequest(
      SourceDefinition source,
      RequestVariant variant,
      TestRequestBuilder builder,
      String id,
      Instant now) {
    SignatureScheme scheme = variant.scheme();
    JwtRule jwtRule = scheme.jwtRule();
    for (ValueLocation location : scheme.signedContent().getTemplate().locations()) {
      // A variant with a token inherits the template, but signs nothing.
      if (location.kind() == ValueLocation.Kind.HEADER && !scheme.algorithm().isCredential()) {
        setIfAbsent(builder, new FieldSelector(List.of(ValueTemplate.of(location))), id, false);
      }
    }
    if (jwtRule != null) {
      builder.addToken(
          new JwtSigner(jwtRule, (VerificationKey.Shared) scheme.keys().getFirst()), now);
    } else if (scheme.algorithm() != SignatureAlgorithm.NONE) {
      signRequest(source, variant, builder, now);
    }
    return builder.build();
  }

  private static void replaceType(
      SourceDefinition source, TestRequestBuilder builder, FieldSelector field, String type) {
    List<ValueLocation> locations = builder.findWritableLocations(field);
    if (locations.size() == 1 && locations.getFirst().kind() != ValueLocation.Kind.PROPERTY_NAME) {
      for (int index = 0; index < builder.parseEvents().size(); index++) {
        builder.setValue(locations.getFirst(), index, type);
      }
    }
    if (type.chars().anyMatch(Character::isISOControl)
        || !type.equals(field.readValue(builder.parseEvents().getFirst()))) {
      throw new IllegalArgumentException(
          "--type cannot be set: the type of %s is not one header or one field of this body. Use --header, or edit the body."
              .formatted(source.name()));
    }
  }

  private static void replaceId(
      SourceDefinition source, TestRequestBuilder builder, EventIdentityRules identityRules) {
    List<ValueLocation> typeLocations = identityRules.type().streamLocations().toList();
    List<ValueLocation> idLocations =
        Stream.of(identityRules.id(), identityRules.guessedId(), identityRules.singleUseToken())
            .flatMap(field ->
                builder.findWritableLocations(field).stream()
                    .filter(location -> !typeLocations.contains(location))
                    .limit(1))
            .distinct()
            .toList();
    if (idLocations.isEmpty() && identityRules.dedupeByContent()) {
      throw new IllegalArgumentException(
          "--new-id cannot be used: %s identifies an event by its body. Edit the body."
              .formatted(source.name()));
    }
    List<ParsedRequest> events = builder.parseEvents();
    for (int index = 0; index < events.size(); index++) {
      for (ValueLocation location : idLocations) {
        String currentId = events.get(index).findFirstValue(location);
        // A numeric id stays numeric, and within the integers that JavaScript holds exactly.
        builder.setValue(
            location,
            index,
            currentId != null && currentId.matches("\\d+")
                ? Long.toString(ThreadLocalRandom.current().nextLong(1, 1L << 53))
                : UUID.randomUUID().toString());
      }
    }
  }

  /** Sets {@code field} to {@code value} if the request has no value for that field. */
  static void setIfAbsent(
      TestRequestBuilder builder, FieldSelector field, String value, boolean canModifyJson) {
    ParsedRequest event = builder.parseEvents().getFirst();
    if (field.choices().isEmpty() || field.readValue(event) != null) {
      return;
    }
    for (ValueLocation location : field.choices().getFirst().locations()) {
      if (event.findFirstValue(location) == null
          && (!location.isInBody()
              || (canModifyJson && location.kind() == ValueLocation.Kind.POINTER))) {
        builder.setValue(location, 0, value);
      }
    }
  }

  private static void signRequest(
      SourceDefinition source, RequestVariant variant, TestRequestBuilder builder, Instant now) {
    SignatureScheme scheme = variant.scheme();
    var signer = new RequestSigner(scheme);
    TimestampRule timestampRule = scheme.timestampRule();
    String time = timestampRule == null ? "" : timestampRule.format().format(now);
    if (timestampRule != null && !signer.isTimestampInSignatureField()) {
      ValueLocation location = timestampRule.field().getPrimaryLocation();
      boolean isNumeric =
          timestampRule.format() == TimeFormat.MILLISECONDS
              && location.kind() == ValueLocation.Kind.POINTER;
      builder.setValue(
          location, 0, isNumeric ? now.toEpochMilli() : timestampRule.field().formatItem(time));
    }
    String url = "";
    if (scheme.signedContent().coversUrl()) {
      if (source.publicUrl() == null
          && builder.build().headers().getFirst("X-Forwarded-Host") == null) {
        builder.setHeader("X-Forwarded-Host", "localhost");
      }
      url = SignedUrlResolver.listCandidateUrls(source, builder.build()).getFirst();
    }
    List<ParsedRequest> events = builder.parseEvents();
    boolean signsItems = variant.hasItemSignatures() || scheme.hasTokenInJson();
    for (int i = 0; i < (signsItems ? events.size() : 1); i++) {
      builder.setValue(
          scheme.signatureField().getPrimaryLocation(),
          i,
          signer.computeSignatureFieldValue(events.get(i), time, url));
    }
  }
}
