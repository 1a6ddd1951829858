package dev.belay.internal.provider;

import dev.belay.internal.provider.request.FieldSelector;
import dev.belay.internal.provider.request.ValueLocation;
import java.util.List;
import java.util.stream.Stream;

/**
 * The selectors of an event's fields, and the rules that detect its duplicates.
 *
 * @param uniqueId whether the sender guarantees that no two events share an id
 * @param idExpected whether the user configured {@code id}, so that its absence is reported
 * @param scope the namespace within which an id is unique
 * @param guessedId a fallback id, which is compared only with the latest request that had it
 * @param dedupeByContent whether type and content identify an event that has neither kind of id
 * @param ignoredLocations values that the provider changes between retries, which are excluded from
 *     the content
 * @param singleUseToken a token that must never be reused with different content
 */
public record EventIdentityRules(
    FieldSelector id,
    boolean uniqueId,
    boolean idExpected,
    FieldSelector scope,
    FieldSelector guessedId,
    boolean dedupeByContent,
    List<ValueLocation> ignoredLocations,
    FieldSelector singleUseToken,
    FieldSelector type,
    FieldSelector key,
    FieldSelector time) {
  public Stream<ValueLocation> streamLocations() {
    return Stream.concat(
        ignoredLocations.stream(),
        Stream.of(id, scope, guessedId, singleUseToken, type, key, time)
            .flatMap(FieldSelector::streamLocations));
  }
}
