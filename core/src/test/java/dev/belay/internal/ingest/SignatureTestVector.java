package dev.belay.internal.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.model.Headers;
import dev.belay.model.Request;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * One line of vectors.jsonl. Its {@code oracle} names the SDK that determined its validity; its
 * event id and type were labelled by a model.
 */
record SignatureTestVector(JsonNode json) {
  static List<SignatureTestVector> loadAll() {
    var mapper = new JsonMapper();
    try (InputStream input = SignatureTestVector.class.getResourceAsStream("vectors.jsonl")) {
      return new String(input.readAllBytes(), UTF_8)
          .lines()
          .map(mapper::readTree)
          .map(SignatureTestVector::new)
          .toList();
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }

  static SignatureTestVector loadByName(String name) {
    return loadAll().stream()
        .filter(vector -> vector.toString().equals(name))
        .findFirst()
        .orElseThrow();
  }

  String getText(String field) {
    return json.get(field).isNull() ? null : json.get(field).asString();
  }

  String getPresetName() {
    return getText("provider").replaceFirst("-(v1a|form|json|token|signed|header)$", "");
  }

  IngestFixture createFixture() {
    IngestFixture fixture =
        IngestFixture.of(
            "provider: %s, secret: '%s', public-url: '%s'"
                .formatted(getPresetName(), getText("secret"), getText("url").split("\\?", 2)[0]));
    fixture.now = Instant.ofEpochSecond(json.get("now").asLong());
    return fixture;
  }

  Request toRequest() {
    var headers = new LinkedHashMap<String, String>();
    json.get("headers").forEachEntry((name, value) -> headers.put(name, value.asString()));
    String[] urlParts = getText("url").split("\\?", 2);
    return new Request(
        getText("method"),
        urlParts.length > 1 ? urlParts[1] : null,
        Headers.copyOf(headers.entrySet()),
        Base64.getDecoder().decode(getText("body_base64")),
        null);
  }

  @Override
  public String toString() {
    return getText("provider") + " " + getText("case");
  }
}
