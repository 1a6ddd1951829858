package dev.belay.internal.ingest.event;

import static java.util.Objects.requireNonNull;

import dev.belay.internal.crypto.HashLabels;
import dev.belay.internal.event.DedupeKey;
import dev.belay.internal.event.DedupeKey.Role;
import dev.belay.internal.provider.EventIdentityRules;
import dev.belay.internal.provider.RequestVariant;
import dev.belay.internal.provider.request.ParsedRequest;
import dev.belay.internal.provider.request.ValueLocation;
import dev.belay.internal.provider.request.ValueTemplate;
import dev.belay.internal.provider.signature.SignatureScheme;
import dev.belay.internal.provider.signature.TimestampRule;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Computes an event's deduplication keys. An event with no identifying value gets none. The strings
 * that are hashed here are part of the storage format.
 */
record DedupeKeyFactory(String source, Duration window) {
  /**
   * The deduplication window of a guessed id. It is short because such an id may identify an entity
   * rather than an event, and an entity can return to an earlier state.
   */
  private static final Duration GUESSED_ID_WINDOW = Duration.ofHours(1);

  /**
   * The SHA-256 digests of one event.
   *
   * @param content the digest of the inflated body, or of the batch item
   * @param body like {@code content}, but for a batch item it includes the envelope
   */
  record Digests(byte[] content, byte[] body, RequestFingerprint fingerprint) {}

  List<DedupeKey> computeKeys(
      RequestVariant variant,
      ParsedRequest event,
      @Nullable String eventType,
      Digests digests,
      Instant now) {
    EventIdentityRules identityRules = variant.identityRules();
    byte[] stableDigest = event.hashExcluding(identityRules.ignoredLocations());
    byte[] bodyDigest = stableDigest == null ? digests.content() : stableDigest;
    String type = Objects.toString(eventType, "");
    String scope = Objects.toString(identityRules.scope().readValue(event), "");
    Instant expiry = now.plus(window);
    var keys = new ArrayList<DedupeKey>(2);

    String token = identityRules.singleUseToken().readValue(event);
    if (token != null) {
      keys.add(
          DedupeKey.of(
              Role.SINGLE_USE,
              bodyDigest,
              computeTokenExpiry(variant, now),
              HashLabels.DEDUPE_TOKEN,
              source,
              token));
    }

    ValueTemplate idTemplate = identityRules.id().findMatchingChoice(event);
    ValueTemplate guessedIdTemplate =
        idTemplate == null ? identityRules.guessedId().findMatchingChoice(event) : null;
    if (idTemplate != null) {
      boolean isUnique = identityRules.uniqueId() && canIdentifyWholeBody(idTemplate, event);
      Role role = isUnique ? Role.IDENTITY : Role.NON_UNIQUE_ID;
      DedupeKey key =
          DedupeKey.of(
              role,
              bodyDigest,
              expiry,
              buildKeyParts(idTemplate, event, HashLabels.DEDUPE_ID, source, scope));
      RequestFingerprint fingerprint = digests.fingerprint();
      keys.add(
          fingerprint.hasSignedBody()
              ? key
              : key.withContentFingerprint(fingerprint.hashUnsignedRequest(bodyDigest, type)));
      if (!isUnique) {
        byte[] contentDigest = fingerprint.hashContent(bodyDigest);
        // The key of a non-unique id matches only the first body with that id, so each body also
        // gets its own key.
        String[] keyParts =
            scope.isEmpty()
                ? buildKeyParts(
                    idTemplate,
                    event,
                    HashLabels.DEDUPE_CONTENT,
                    source,
                    type,
                    formatHex(contentDigest))
                : buildKeyParts(
                    idTemplate,
                    event,
                    HashLabels.DEDUPE_SCOPED_CONTENT,
                    source,
                    scope,
                    type,
                    formatHex(contentDigest));
        keys.add(DedupeKey.of(Role.IDENTITY, contentDigest, expiry, keyParts));
      }
    } else if (guessedIdTemplate != null) {
      keys.add(
          DedupeKey.of(
              Role.LATEST,
              digests
                  .fingerprint()
                  .hashRequestWithHeaders(
                      stableDigest == null ? digests.body() : stableDigest, type),
              now.plus(window.compareTo(GUESSED_ID_WINDOW) < 0 ? window : GUESSED_ID_WINDOW),
              buildKeyParts(guessedIdTemplate, event, HashLabels.DEDUPE_LATEST, source, scope)));
    } else if (identityRules.dedupeByContent() && event.getContent().length > 0) {
      byte[] contentDigest = digests.fingerprint().hashContent(bodyDigest);
      keys.add(
          DedupeKey.of(
              Role.IDENTITY,
              contentDigest,
              expiry,
              HashLabels.DEDUPE_CONTENT,
              source,
              type,
              formatHex(contentDigest)));
    }

    if (event.getContent().length > 0
        && isIdForgeable(idTemplate != null ? idTemplate : guessedIdTemplate, variant.scheme())) {
      keys.add(
          DedupeKey.of(
              Role.SUSPECTED_DUPLICATE,
              bodyDigest,
              expiry,
              HashLabels.DEDUPE_SAME_BODY,
              source,
              formatHex(bodyDigest)));
    }
    return keys;
  }

  /** Returns the key of an unscoped id of one value, as {@link #computeKeys} hashes it. */
  DedupeKey computeRecoveryKey(String id, Instant now) {
    return DedupeKey.ofProviderEvent(source, id, now.plus(window));
  }

  /**
   * Returns false if the id is that of the first of several JSON documents or XML elements, since
   * it does not identify the later ones.
   */
  private static boolean canIdentifyWholeBody(ValueTemplate idTemplate, ParsedRequest event) {
    for (ValueLocation location : idTemplate.locations()) {
      if (!event.describesWholeBody(location)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Returns when a single-use token expires. It is retained for as long as its timestamp could be
   * accepted, even beyond {@code window}.
   */
  private Instant computeTokenExpiry(RequestVariant variant, Instant now) {
    TimestampRule timestampRule = variant.scheme().timestampRule();
    Duration tolerance = timestampRule == null ? null : timestampRule.tolerance();
    return now.plus(
        tolerance == null ? window : Collections.max(List.of(window, tolerance.multipliedBy(2))));
  }

  /**
   * Returns whether the id is unsigned, so that an attacker could replay a captured request with
   * another id.
   */
  private static boolean isIdForgeable(@Nullable ValueTemplate idTemplate, SignatureScheme scheme) {
    if (idTemplate != null && scheme.algorithm().hasSignature()) {
      for (ValueLocation location : idTemplate.locations()) {
        if (!location.isInBody() && !scheme.signedContent().coversLocation(location)) {
          return true;
        }
      }
    }
    return false;
  }

  // Returns {@code prefixParts} followed by each value of the id. The values of a composite id stay
  // separate, so that ("a:b", "c") differs from ("a", "b:c").
  private static String[] buildKeyParts(
      ValueTemplate idTemplate, ParsedRequest event, String... prefixParts) {
    List<ValueLocation> locations = idTemplate.locations();
    String[] keyParts = Arrays.copyOf(prefixParts, prefixParts.length + locations.size());
    for (int i = 0; i < locations.size(); i++) {
      keyParts[prefixParts.length + i] = requireNonNull(event.findFirstValue(locations.get(i)));
    }
    return keyParts;
  }

  private static String formatHex(byte[] hash) {
    return HexFormat.of().formatHex(hash);
  }
}
