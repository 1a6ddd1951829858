package dev.belay.internal.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.ingest.event.EventFactory;
import dev.belay.internal.ingest.source.GzipDecoder;
import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.internal.provider.RequestVariant;
import dev.belay.internal.provider.jwt.JwtSigner;
import dev.belay.internal.provider.jwt.SignedToken;
import dev.belay.internal.provider.request.FieldSelector;
import dev.belay.internal.provider.request.JsonBatch;
import dev.belay.internal.provider.request.JsonPointerTrie;
import dev.belay.internal.provider.request.JsonStreams;
import dev.belay.internal.provider.request.ParsedRequest;
import dev.belay.internal.provider.request.ValueLocation;
import dev.belay.internal.provider.request.ValueTemplate;
import dev.belay.internal.provider.signature.JwtRule;
import dev.belay.internal.provider.signature.SignatureField;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import java.math.BigInteger;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Builds a test request by writing values to its headers, query and body. */
final class TestRequestBuilder {
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS).build();

  private final SourceDefinition source;
  private final RequestVariant variant;
  private final JsonPointerTrie pointerTrie;
  private final ObjectNode claims = JSON.createObjectNode();
  private final String method;
  private final String path;
  private Headers headers;
  private @Nullable String query;
  private byte[] body;

  TestRequestBuilder(SourceDefinition source, RequestVariant variant, Request request) {
    this.source = source;
    this.variant = variant;
    method = request.method();
    path = request.path();
    query = request.query();
    headers = request.headers();
    body = request.body();
    pointerTrie = new JsonPointerTrie(source.streamLocations());
  }

  Request build() {
    return new Request(method, path, query, headers, body, null);
  }

  ParsedRequest parseRequest() {
    var parsedRequest = new ParsedRequest(build(), getContent(), pointerTrie, source.jsonField());
    parsedRequest.setClaims(JSON.writeValueAsBytes(claims));
    return parsedRequest;
  }

  /** Returns each item of the batch, or the whole request if it is not a batch. */
  List<ParsedRequest> parseEvents() {
    ParsedRequest parsedRequest = parseRequest();
    JsonBatch batch = EventFactory.findBatch(variant, parsedRequest);
    return batch == null
        ? List.of(parsedRequest)
        : batch.items().stream().map(parsedRequest::createBatchItem).toList();
  }

  void setHeader(String name, String value) {
    headers = headers.with(name, value);
  }

  /** Sets each header in {@code replacements}, in which a name may repeat. */
  void replaceHeaders(Headers replacements) {
    var entries = new ArrayList<Map.Entry<String, String>>();
    headers
        .without(name -> replacements.getFirst(name) != null)
        .forEach((name, value) -> entries.add(Map.entry(name, value)));
    replacements.forEach((name, value) -> entries.add(Map.entry(name, value)));
    headers = Headers.copyOf(entries);
  }

  /**
   * Returns the locations from which {@code field} reads its current value. If it has no value,
   * returns the locations of its first choice that suits the body's format.
   */
  List<ValueLocation> findWritableLocations(FieldSelector field) {
    ValueLocation.Kind unsuitableKind =
        new String(getContent(), UTF_8).stripLeading().matches("(?s)[{\\[].*")
            ? ValueLocation.Kind.FORM
            : ValueLocation.Kind.POINTER;
    return Stream.concat(
            Stream.ofNullable(field.findMatchingChoice(parseEvents().getFirst())),
            field.choices().stream())
        .map(ValueTemplate::locations)
        .filter(locations ->
            locations.stream().noneMatch(location -> location.kind() == unsuitableKind))
        .findFirst()
        .orElse(List.of());
  }

  void addQueryParameter(String pair) {
    query = query == null ? pair : query + "&" + pair;
  }

  /**
   * Writes {@code value} to {@code location}. In a batch, a JSON pointer refers to the item at
   * {@code itemIndex}, or to the whole body if that is negative.
   */
  void setValue(ValueLocation location, int itemIndex, Object value) {
    String pair =
        URLEncoder.encode(location.name(), UTF_8)
            + "="
            + URLEncoder.encode(value.toString(), UTF_8);
    switch (location.kind()) {
      case HEADER -> setHeader(location.name(), value.toString());
      case QUERY -> query = replacePair(query == null ? "" : query, pair);
      case FORM -> setFormValue(location.name(), value.toString(), pair);
      case POINTER -> setJsonValue(location, itemIndex, value);
      case CLAIM -> JwtSigner.setClaim(claims, JsonPointer.compile(location.name()), value);
      case XML, PROPERTY_NAME ->
          throw new IllegalArgumentException(
              "%s cannot be set in a test event. Edit the body.".formatted(location));
      case NAMED -> throw new IllegalStateException(location.name());
    }
  }

  /** Sets the claims in the JSON object {@code json}. */
  void addClaims(String json) {
    if (variant.scheme().jwtRule() == null) {
      throw new IllegalArgumentException(
          "claims cannot be set, because the requests of %s have no JWT.".formatted(source.name()));
    }
    if (!JsonStreams.isUnambiguous(json.getBytes(UTF_8))
        || !(JSON.readTree(json) instanceof ObjectNode newClaims)) {
      throw new IllegalArgumentException("claims must be a JSON object with no duplicate field.");
    }
    claims.setAll(newClaims);
  }

  /** Takes over the claims of a token that the request already has. */
  void restoreClaims() {
    if (variant.scheme().jwtRule() == null) {
      return;
    }
    SignatureField field = variant.scheme().signatureField();
    boolean isWholeBody = field.getPrimaryLocation().equals(JwtRule.WHOLE_BODY);
    SignedToken.findUnverifiedClaims(field, parseRequest(), variant.scheme().jwtRule().algorithms())
        .ifPresent(storedClaims -> {
          claims.setAll(storedClaims);
          if (isWholeBody) {
            setContent(JSON.writeValueAsBytes(JSON.createObjectNode()));
          }
        });
  }

  /** Adds a token with the claims that have been set. */
  void addToken(JwtSigner signer, Instant now) {
    SignatureField field = variant.scheme().signatureField();
    ValueLocation location = field.getPrimaryLocation();
    if (!location.equals(JwtRule.WHOLE_BODY)) {
      setValue(location, -1, field.formatItem(signer.createToken(claims, body, now)));
      return;
    }
    if (!JsonStreams.isUnambiguous(body) || !(JSON.readTree(body) instanceof ObjectNode payload)) {
      throw new IllegalArgumentException(
          "The body becomes the claims of a token, so it must be a JSON object.");
    }
    claims.forEachEntry(payload::putIfAbsent);
    body = signer.createToken(payload, body, now).getBytes(UTF_8);
    setHeader("Content-Type", "application/jwt");
  }

  /** Returns the body, inflated if it is compressed. */
  private byte[] getContent() {
    byte[] inflated =
        GzipDecoder.isGzipDeclared(headers)
            ? GzipDecoder.inflate(body, source.maxBodyBytes())
            : null;
    return inflated == null ? body : inflated;
  }

  private void setContent(byte[] content) {
    body = content;
    headers = GzipDecoder.removeBodyEncodingHeaders(headers);
  }

  /** Uses ISO 8859-1, which keeps every byte of a binary part. */
  private void setFormValue(String name, String value, String encodedPair) {
    String content = new String(getContent(), ISO_8859_1);
    Matcher part =
        Pattern.compile(
                "(; name=\"%s\"\r\n(?:[^\r\n]++\r\n)*+\r\n)[^\r]*".formatted(Pattern.quote(name)))
            .matcher(content);
    String partValue = new String(value.getBytes(UTF_8), ISO_8859_1);
    setContent(
        (part.find()
                ? part.replaceFirst("$1" + Matcher.quoteReplacement(partValue))
                : replacePair(content, encodedPair))
            .getBytes(ISO_8859_1));
  }

  private static String replacePair(String encoded, String pair) {
    String prefix = pair.substring(0, pair.indexOf('=') + 1);
    return Stream.concat(
            Stream.of(encoded.split("&", 0))
                .filter(
                    existingPair -> !existingPair.isEmpty() && !existingPair.startsWith(prefix)),
            Stream.of(pair))
        .collect(Collectors.joining("&"));
  }

  private void setJsonValue(ValueLocation location, int itemIndex, Object value) {
    byte[] content = getContent();
    ValueLocation batchLocation = variant.batchLocation();
    String itemPointer =
        batchLocation == null || itemIndex < 0 || JsonBatch.find(content, batchLocation) == null
            ? ""
            : batchLocation.name().replaceFirst("/$", "") + "/" + itemIndex;
    var pointer = JsonPointer.compile(itemPointer + location.name());
    try {
      JsonNode root = JSON.readTree(content);
      if (value.equals(root.at(pointer).stringValue(null))) {
        return;
      }
      boolean isNumeric = root.at(pointer).isNumber() && value.toString().matches("\\d+");
      root.withObject(pointer.head())
          .set(
              pointer.last().getMatchingProperty(),
              JSON.valueToTree(isNumeric ? new BigInteger(value.toString()) : value));
      setContent(JSON.writeValueAsBytes(root));
    } catch (JacksonException | UnsupportedOperationException exception) {
      throw new IllegalArgumentException(
          "Provider %s sets %s, so the body must be JSON in which that field can be set."
              .formatted(source.provider(), location),
          exception);
    }
  }
}
