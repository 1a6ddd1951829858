package dev.belay.internal.provider;

import dev.belay.internal.provider.request.RequestMatcher;
import dev.belay.internal.provider.request.ValueLocation;
import dev.belay.internal.provider.signature.SignatureScheme;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One kind of request that a provider sends. Most providers have only one.
 *
 * @param batchLocation the array of events, or null if requests are never batched
 * @param responseTemplate null for Belay's default response
 */
public record RequestVariant(
    RequestMatcher matcher,
    SignatureScheme scheme,
    EventIdentityRules identityRules,
    @Nullable ValueLocation batchLocation,
    @Nullable ResponseTemplate responseTemplate) {
  /** Returns whether each item of a batch has its own signature. */
  public boolean hasItemSignatures() {
    return batchLocation != null
        && scheme.algorithm().hasSignature()
        && scheme.signatureField().getPrimaryLocation().isInBody();
  }

  /**
   * Returns the locations whose values this variant reads. Omits {@code batchLocation}, which
   * {@code JsonBatch} finds in a separate pass.
   */
  public Stream<ValueLocation> streamLocations() {
    return Stream.of(
            matcher.patternsByLocation().keySet().stream(),
            scheme.streamLocations(),
            identityRules.streamLocations(),
            responseTemplate == null
                ? Stream.<ValueLocation>empty()
                : responseTemplate.streamLocations())
        .flatMap(locations -> locations);
  }
}
