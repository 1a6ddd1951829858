package dev.belay.test;

import dev.belay.internal.ingest.TestRequestFactory;
import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.internal.provider.RequestVariant;
import dev.belay.internal.provider.signature.JwtKeySource;
import dev.belay.internal.provider.signature.JwtRule;
import dev.belay.internal.provider.signature.SignatureScheme;
import dev.belay.internal.provider.signature.VerificationKey;
import java.util.List;

/**
 * Replaces a provider's public keys and certificates, for which only the provider can sign, with a
 * {@link GeneratedKey}. The source's other checks are unchanged, and it downloads no key for them.
 */
final class PublicKeyReplacer {
  private PublicKeyReplacer() {}

  static SourceDefinition replaceKeys(SourceDefinition source) {
    return new SourceDefinition(
        source.name(),
        source.provider(),
        source.destinationNames(),
        source.variants().stream().map(PublicKeyReplacer::replaceKeys).toList(),
        source.handshakes(),
        source.awaitsSecret(),
        source.methods(),
        source.jsonField(),
        /* certificateUrlSelector= */ null,
        source.topicFilter(),
        source.verifyToken(),
        source.publicUrl(),
        source.maxBodyBytes(),
        source.rate(),
        source.allowIps(),
        source.schema(),
        source.sender(),
        source.errorBody(),
        source.personalKey(),
        source.keepHeaders(),
        source.removeHeaders(),
        source.synchronousTypes(),
        source.forwardsPath(),
        source.expectedTraffic(),
        source.reconcile(),
        source.sample(),
        source.providerDetector());
  }

  private static RequestVariant replaceKeys(RequestVariant variant) {
    return TestRequestFactory.hasSharedSecret(variant)
        ? variant
        : new RequestVariant(
            variant.matcher(),
            replaceKeys(variant.scheme()),
            variant.identityRules(),
            variant.batchLocation(),
            variant.responseTemplate());
  }

  private static SignatureScheme replaceKeys(SignatureScheme scheme) {
    JwtRule rule = scheme.jwtRule();
    List<VerificationKey> keys =
        List.of(
            rule == null
                ? GeneratedKey.create(scheme.algorithm())
                : GeneratedKey.create(rule.algorithms().getFirst()));
    return new SignatureScheme(
        scheme.algorithm(),
        scheme.encoding(),
        scheme.signatureField(),
        scheme.timestampRule(),
        scheme.signedContent(),
        keys,
        rule == null
            ? null
            : new JwtRule(
                rule.algorithms(),
                new JwtKeySource.Configured(keys),
                rule.claimRules(),
                rule.tolerance(),
                rule.bodyHashClaim()),
        scheme.validationTokens(),
        scheme.redactedFields(),
        scheme.secretUsage());
  }
}
