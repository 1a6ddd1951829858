package dev.belay.internal.content;

import dev.belay.internal.destination.HttpReceiver;
import dev.belay.internal.ingest.event.RequestSanitizer;
import dev.belay.internal.script.Script;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.Headers;
import dev.belay.spi.SourceFormat;
import dev.belay.spi.Target;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The changes that a script made to {@code headers}. */
final class ScriptHeaders {
  /** The provider's headers that the script returned unchanged, by lower-case name. */
  private final Set<String> retainedNames =
      new HashSet<>(Set.of("content-type", "content-encoding"));

  private Headers setHeaders = Headers.NONE;

  /** Throws {@link ContentException} if the script set a header that it may not set. */
  ScriptHeaders(Map<String, String> inputHeaders, Script.Output output, Target target) {
    output
        .headers()
        .forEach((name, value) -> {
          // A script that writes X-Name beside the provider's x-name means to set it.
          boolean isUnchanged =
              name.equals(name.toLowerCase(Locale.ROOT)) && value.equals(inputHeaders.get(name));
          boolean isReserved = isReservedHeader(name, target);
          if (isUnchanged && (isReserved || !output.assignedHeaderNames().contains(name))) {
            retainedNames.add(name);
          } else if (isReserved) {
            throw new ContentException(
                "the script set the header \"%s\", which only Belay may set"
                    .formatted(LogSanitizer.sanitize(name, 60)));
          } else {
            setHeaders = setHeaders.with(name, value);
          }
        });
  }

  /** The sandbox has checked the header's syntax. Some servers read an underscore as a dash. */
  private static boolean isReservedHeader(String name, Target target) {
    String normalizedName = name.toLowerCase(Locale.ROOT).replace('_', '-');
    return RequestSanitizer.isReservedHeader(normalizedName)
        || normalizedName.equals("content-encoding")
        || (target instanceof HttpReceiver http && http.isReservedHeader(normalizedName));
  }

  /** Returns the headers that the script added or changed. */
  Headers getSetHeaders() {
    return setHeaders;
  }

  /**
   * Returns {@code providerHeaders} without those that the script deleted. If it deleted or set a
   * signature header, the provider's signature is not renewed.
   */
  Headers removeDeletedHeaders(Headers providerHeaders, SourceFormat format) {
    Predicate<String> isDeleted = name -> !retainedNames.contains(name.toLowerCase(Locale.ROOT));
    boolean keepsMarker =
        format.signatureHeaders().stream()
            .noneMatch(name ->
                setHeaders.getFirst(name) != null
                    || (providerHeaders.getFirst(name) != null && isDeleted.test(name)));
    return providerHeaders.without(name ->
        ContentHeaders.isBelayHeader(name)
            ? !keepsMarker && ContentHeaders.isVerificationMarker(name)
            : isDeleted.test(name));
  }

  /** Returns {@code headers} with {@code overrides} in place of those of the same names. */
  static Headers overrideHeaders(Headers headers, Headers overrides) {
    return headers.without(name -> overrides.getFirst(name) != null).append(overrides);
  }
}
