package dev.belay.internal.ingest.event;

import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.internal.provider.RequestVariant;
import dev.belay.internal.provider.request.FormParser;
import dev.belay.internal.provider.request.ValueLocation;
import dev.belay.internal.provider.signature.SignatureField;
import dev.belay.model.Headers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Removes the headers and query parameters that must be neither stored nor forwarded. */
public final class RequestSanitizer {
  /** Headers that describe one connection, or that Belay sets for each attempt. */
  private static final Set<String> TRANSPORT_HEADERS =
      Set.of(
          "connection",
          "keep-alive",
          "proxy-authenticate",
          "proxy-authorization",
          "proxy-connection",
          "te",
          "trailer",
          "transfer-encoding",
          "upgrade",
          "http2-settings",
          "host",
          "content-length",
          "expect",
          "traceparent");

  private static final int MAX_CACHED_NAME_COUNT = 256;
  private static final int MAX_CACHED_NAME_LENGTH = 100;

  /**
   * Caches {@link #isRemoved} by a header's name as it was sent. A sender uses the same few names
   * in every request.
   */
  private final Map<String, Boolean> removalCache = new ConcurrentHashMap<>();

  private final Set<String> preservedHeaders;
  private final Set<String> removedHeaders = new HashSet<>(Set.of("authorization", "cookie"));
  private final List<SignatureField> credentialFields = new ArrayList<>();

  /**
   * Headers that hold a signature or an event's field. They are stored even if their names look
   * sensitive.
   */
  private final Set<String> selectedHeaders = new HashSet<>();

  /** Web frameworks read {@code _method} as a method override. */
  private final Set<String> removedParameters = new HashSet<>(Set.of("_method"));

  RequestSanitizer(SourceDefinition source) {
    preservedHeaders = source.keepHeaders();
    removedHeaders.addAll(source.removeHeaders());
    for (RequestVariant variant : source.variants()) {
      Stream.concat(variant.scheme().streamLocations(), variant.identityRules().streamLocations())
          .filter(location -> location.kind() == ValueLocation.Kind.HEADER)
          .forEach(location -> selectedHeaders.add(toLowerCase(location.name())));
      if (variant.scheme().algorithm().isCredential()) {
        credentialFields.add(variant.scheme().signatureField());
        for (ValueLocation tokenLocation : variant.scheme().signatureField().locations()) {
          if (tokenLocation.kind() == ValueLocation.Kind.QUERY) {
            removedParameters.add(tokenLocation.name());
          }
        }
      }
    }
  }

  /**
   * Returns whether the lower-case header {@code name} is removed even if {@code keep-headers}
   * lists it.
   */
  public static boolean isReservedHeader(String name) {
    return TRANSPORT_HEADERS.contains(name)
        || name.startsWith("belay-")
        || name.startsWith("belay_");
  }

  Headers sanitizeHeaders(Headers headers) {
    var hopByHopNames = new HashSet<String>();
    for (String connection : headers.getAll("Connection")) {
      for (String name : connection.split(",", -1)) {
        hopByHopNames.add(toLowerCase(name.strip()));
      }
    }
    return headers.without(name ->
        isRemovedCached(name)
            || (!hopByHopNames.isEmpty() && hopByHopNames.contains(toLowerCase(name))));
  }

  @Nullable String sanitizeQuery(@Nullable String query) {
    return FormParser.removeFields(query, removedParameters);
  }

  private boolean isRemovedCached(String name) {
    Boolean cached = removalCache.get(name);
    if (cached != null) {
      return cached;
    }
    boolean removed = isRemoved(toLowerCase(name));
    if (removalCache.size() < MAX_CACHED_NAME_COUNT && name.length() <= MAX_CACHED_NAME_LENGTH) {
      removalCache.put(name, removed);
    }
    return removed;
  }

  private boolean isRemoved(String name) {
    if (isReservedHeader(name)) {
      return true;
    }
    return !preservedHeaders.contains(name) && isSensitive(name);
  }

  /** Returns whether only {@code keep-headers} could have caused a stored header to be kept. */
  boolean isCredentialHeader(String name) {
    return isSensitive(toLowerCase(name));
  }

  private boolean isSensitive(String name) {
    // CGI-style servers read X_Forwarded_User as X-Forwarded-User.
    return removedHeaders.contains(name)
        || credentialFields.stream().anyMatch(field -> field.hasHeader(name))
        || (!selectedHeaders.contains(name)
            && SensitiveHeaders.isSensitive(name.replace('_', '-')));
  }

  private static String toLowerCase(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RequestSanitizer that
        && Objects.equals(preservedHeaders, that.preservedHeaders)
        && Objects.equals(removedHeaders, that.removedHeaders)
        && Objects.equals(credentialFields, that.credentialFields)
        && Objects.equals(selectedHeaders, that.selectedHeaders)
        && Objects.equals(removedParameters, that.removedParameters);
  }

  @Override
  public int hashCode() {
    return Objects.hash(
        preservedHeaders, removedHeaders, credentialFields, selectedHeaders, removedParameters);
  }
}
