package dev.belay.internal.ingest;

import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.event.ExportedEvent;
import dev.belay.internal.ingest.event.RequestSanitizer;
import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.internal.provider.EventIdentityRules;
import dev.belay.internal.provider.RequestVariant;
import dev.belay.internal.provider.request.FieldSelector;
import dev.belay.internal.provider.request.ParsedRequest;
import dev.belay.model.Request;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns an exported event into a newly signed request. It adds no random value, so an event that is
 * sent twice is deduplicated as a provider's retry is.
 */
public final class FixtureRequestFactory {
  private FixtureRequestFactory() {}

  /**
   * Returns the request of {@code event}, signed for {@code source}. The body changes only where
   * {@code overrides} or the provider's signature are written into it.
   *
   * @throws IllegalArgumentException as {@link TestRequestFactory#createRequest} does
   */
  public static Request createRequest(
      SourceDefinition source,
      ExportedEvent event,
      TestRequestFactory.Overrides overrides,
      Instant now) {
    Request stored = event.request();
    Request request =
        new Request(
            stored.method(),
            stored.path(),
            stored.query(),
            stored
                .headers()
                .without(name -> RequestSanitizer.isReservedHeader(name.toLowerCase(Locale.ROOT))),
            stored.body(),
            null);
    RequestVariant variant = selectVariant(source, request);
    TestRequestFactory.requireSharedSecret(source, variant);
    var builder = new TestRequestBuilder(source, variant, request);
    builder.restoreClaims();

    // The export lacks a header that was removed, such as Authorization, and an event of another
    // source lacks the headers of this one.
    EventIdentityRules identityRules = variant.identityRules();
    if (identityRules.guessedId().readValue(builder.parseEvents().getFirst()) == null) {
      restoreIfAbsent(builder, identityRules.id(), event.providerEventId());
    }
    restoreIfAbsent(builder, identityRules.type(), event.type());
    restoreIfAbsent(builder, identityRules.key(), event.key());
    String stableId =
        Objects.requireNonNullElseGet(
            event.id(), () -> HexFormat.of().formatHex(Sha256.hashBytes(stored.body())));
    restoreIfAbsent(builder, identityRules.singleUseToken(), stableId);

    TestRequestFactory.applyOverrides(source, builder, identityRules, overrides);
    return TestRequestFactory.buildSignedRequest(source, variant, builder, stableId, now);
  }

  /** Prefers the variant that signed {@code request}, which need not be the source's default. */
  private static RequestVariant selectVariant(SourceDefinition source, Request request) {
    ParsedRequest parsedRequest =
        new TestRequestBuilder(source, source.variants().getLast(), request).parseRequest();
    List<RequestVariant> candidates =
        source.variants().stream().filter(TestRequestFactory::hasSharedSecret).toList();
    return candidates.stream()
        .filter(variant ->
            variant.matcher().matchesRequest(parsedRequest)
                && !variant.scheme().signatureField().readValues(parsedRequest).isEmpty())
        .findFirst()
        .or(() ->
            candidates.stream()
                .filter(variant -> matchesWithToken(source, variant, request))
                .findFirst())
        .orElse(source.variants().getLast());
  }

  /** A token is not stored, so a request with no signature may have had one. */
  private static boolean matchesWithToken(
      SourceDefinition source, RequestVariant variant, Request request) {
    if (!variant.scheme().algorithm().isCredential()
        || variant.scheme().signatureField().getPrimaryLocation().isInBody()) {
      return false;
    }
    var builder = new TestRequestBuilder(source, variant, request);
    builder.setValue(variant.scheme().signatureField().getPrimaryLocation(), 0, "token");
    return variant.matcher().matchesRequest(builder.parseRequest());
  }

  private static void restoreIfAbsent(
      TestRequestBuilder builder, FieldSelector field, @Nullable String value) {
    if (value != null) {
      TestRequestFactory.setIfAbsent(builder, field, value, /* canModifyJson= */ false);
    }
  }
}
