package dev.belay.internal.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.internal.config.ConfigReader;
import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TestRequestOverridesTest {
  private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

  @Test
  void typeAndHeaderOverridesReplaceSampleValues() {
    Request request =
        createRequest(
            "shopify",
            "{ \"id\": 1 }",
            new TestRequestFactory.Overrides(
                "orders/create",
                Headers.of("x-shopify-shop-domain", "a.example", "X-Tag", "1", "X-Tag", "2"),
                false));

    assertThat(request.headers().getAll("X-Shopify-Topic")).containsExactly("orders/create");
    assertThat(request.headers().getAll("X-Shopify-Shop-Domain")).containsExactly("a.example");
    assertThat(request.headers().getAll("X-Tag")).containsExactly("1", "2");
    assertThat(request.body()).asString(UTF_8).isEqualTo("{ \"id\": 1 }");
  }

  @Test
  void newIdStaysNumericAndOtherNumbersAreUnchanged() {
    Request request =
        createRequest(
            "hmac",
            "{\"id\":7,\"amount\":12345678901234567890.10}",
            new TestRequestFactory.Overrides(null, Headers.NONE, true));

    assertThat(request.body())
        .asString(UTF_8)
        .matches("\\{\"id\":\\d{2,},\"amount\":12345678901234567890\\.10}");
  }

  @Test
  void typeReplacesFormField() {
    Request request =
        createRequest(
            "twilio",
            "MessageStatus=sent&To=1",
            new TestRequestFactory.Overrides("failed", Headers.NONE, false));

    assertThat(request.body()).asString(UTF_8).isEqualTo("To=1&MessageStatus=failed");
  }

  @Test
  void unwritableTypeThrows() {
    assertThatThrownBy(() ->
            createRequest(
                "stripe",
                "not JSON",
                new TestRequestFactory.Overrides("paid", Headers.NONE, false)))
        .hasMessageStartingWith("--type cannot be set");
  }

  private static Request createRequest(
      String provider, String body, TestRequestFactory.Overrides overrides) {
    SourceDefinition source =
        ConfigReader.read(
                "sources: {in: {provider: %s, secret: abc}}".formatted(provider),
                Path.of("belay.yaml"),
                Map.of())
            .sources()
            .get("in");
    return TestRequestFactory.createRequest(source, body.getBytes(UTF_8), overrides, NOW);
  }
}
