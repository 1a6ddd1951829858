package dev.belay.internal.ingest;

import static dev.belay.internal.ingest.IngestFixture.createPost;
import static dev.belay.internal.ingest.IngestFixture.withHeader;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.model.Headers;
import dev.belay.model.Request;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SensitiveHeadersTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "Cf-Access-Client-Secret",
        "Cf-Access-Jwt-Assertion",
        "X-Api-Key",
        "Api-Key",
        "X-Auth-Token",
        "X-Amz-Security-Token",
        "Ocp-Apim-Subscription-Key",
        "X-Functions-Key",
        "Authorization",
        "Cookie",
        "X-Forwarded-User",
        "X_Forwarded_User",
        "X-Forwarded-Email",
        "X-Auth-Request-Email",
        "Remote-User",
        "X-Amzn-Oidc-Data",
        "X-MS-CLIENT-PRINCIPAL-NAME",
        "X-Goog-Authenticated-User-Email",
        "X-Forwarded-Client-Cert",
        "X-HTTP-Method-Override",
        "X-HTTP-Method",
        "X-Method-Override",
        "X-Original-URL",
        "X-Forwarded-Uri",
        "X-Envoy-Original-Path",
        "X-WAWS-Unencoded-URL",
        "X-RapidAPI-Key",
        "X-ClientSecret",
        "X-Signature-Secret",
        "X-Shared-Key",
        "X-SessionId",
        "X-Hasura-Role",
        "X-AppEngine-User-Email",
        "X-Forwarded-Login"
      })
  void sensitiveHeaderIsStoredOnlyIfListedInKeepHeaders(String name) {
    IngestFixture fixture = IngestFixture.of("provider: none");
    fixture.sendRequest(createPost("", name, "value"));
    assertThat(fixture.getLastEvent().payload().headers()).isEqualTo(Headers.NONE);
    fixture
        .configureSource("provider: none, keep-headers: [" + name + "]")
        .sendRequest(createPost("", name, "value", "X-Other-Token", "t"));
    assertThat(fixture.getLastEvent().payload().headers()).isEqualTo(Headers.of(name, "value"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "X-Event-Key",
        "Idempotency-Key",
        "I-Twilio-Idempotency-Token",
        "X-Forwarded-For",
        "X-Forwarded-Host",
        "User-Agent",
        "PayPal-Auth-Algo",
        "X-Auth-Signature",
        "X-Author",
        "X-GitHub-Hook-ID"
      })
  void nonSensitiveHeaderIsStored(String name) {
    IngestFixture fixture = IngestFixture.of("provider: none");
    fixture.sendRequest(createPost("", name, "value"));
    assertThat(fixture.getLastEvent().payload().headers()).isEqualTo(Headers.of(name, "value"));
  }

  @Test
  void signatureAndIdHeadersAreStoredDespiteSensitiveNames() {
    IngestFixture fixture =
        IngestFixture.of(
            "provider: hmac, secret: s, signature: 'header:X-Shop-Auth', id: 'header:X-Delivery-Token'");
    Request request = fixture.createSignedRequest("{}");
    fixture.sendRequest(request);
    for (String name : List.of("X-Shop-Auth", "X-Delivery-Token")) {
      assertThat(fixture.getLastEvent().payload().headers().getFirst(name))
          .isNotNull()
          .isEqualTo(request.headers().getFirst(name));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Host", "Transfer-Encoding", "belay-verified", "X-*"})
  void keepHeadersRejectsReservedNamesAndWildcards(String name) {
    assertThatThrownBy(() -> IngestFixture.of("provider: none, keep-headers: ['" + name + "']"))
        .hasMessageContaining("sources.in.keep-headers names");
  }

  @Test
  void expiringShopifySignatureIsRemoved() {
    IngestFixture fixture = IngestFixture.of("provider: shopify, secret: s");
    fixture.sendRequest(
        withHeader(
            withHeader(fixture.createSignedRequest("{}"), "Signature", "sig=:AA==:"),
            "Signature-Input",
            "sig=();expires=1"));
    Headers storedHeaders = fixture.getLastEvent().payload().headers();
    assertThat(storedHeaders.getFirst("Signature")).isNull();
    assertThat(storedHeaders.getFirst("Signature-Input")).isNull();
    assertThat(storedHeaders.getFirst("X-Shopify-Hmac-Sha256")).isNotNull();
  }
}
