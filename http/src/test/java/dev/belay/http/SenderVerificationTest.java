package dev.belay.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.provider.signature.TwilioCanonicalizer;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.Rejection;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SenderVerificationTest extends GatewayTestBase {
  private static final String TWILIO_SOURCE = "sms: provider: twilio, secret: secret";

  private static String signAsTwilio(String text) throws GeneralSecurityException {
    return Base64.getEncoder().encodeToString(computeHmac("HmacSHA1", text.getBytes(UTF_8)));
  }

  @Test
  void tokenSourceChallengesForBasicCredentials() throws Exception {
    startGateway(
        "in: provider: token, secret: 'ann:pw12345'", "signed: provider: hmac, secret: secret");

    RawHttpSocket.RawMessage response = post("in", "{}");

    assertThat(response.getStatus()).isEqualTo(401);
    assertThat(response.getHeader("WWW-Authenticate")).isEqualTo("Basic realm=\"belay\"");
    assertThat(post("signed", "{}").getHeader("WWW-Authenticate")).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Basic ", "basic ", "BASIC  "})
  void basicSchemeIsCaseInsensitive(String scheme) throws Exception {
    startGateway("in: provider: token, secret: 'ann:pw12345'");

    assertThat(post("in", "{}", "Authorization: " + scheme + "YW5uOnB3MTIzNDU=").getStatus())
        .isEqualTo(200);
    assertThat(post("in", "{}", "Authorization: " + scheme + "yw5uonb3mtizndu=").getStatus())
        .isEqualTo(401);
  }

  @ParameterizedTest
  @CsvSource({
    "sms?order=123, sms?order=123",
    "sms/?order=123, sms/?order=123",
    "sms?b=2&c=3&a=1, sms?a=1&b=2&c=3"
  })
  void forwardedTwilioSignatureMatchesForwardedQuery(String signedTarget, String sentTarget)
      throws Exception {
    startGateway(TWILIO_SOURCE);
    String signature = signAsTwilio("https://localhost/in/" + signedTarget + "Bodyhi");

    assertThat(post(sentTarget, "Body=hi", "X-Twilio-Signature: " + signature).getStatus())
        .isEqualTo(200);

    RawHttpSocket.RawMessage delivery = awaitDeliveries(1).getFirst();
    assertThat(delivery.startLine()).isEqualTo("/" + sentTarget.substring(sentTarget.indexOf('?')));
    assertThat(delivery.getHeader("X-Twilio-Signature"))
        .isEqualTo(signAsTwilio("https://localhost/in/" + sentTarget + "Bodyhi"));
  }

  @Test
  void twilioJsonCallbackKeepsItsBodyHash() throws Exception {
    startGateway(TWILIO_SOURCE);
    String query = "?" + TwilioCanonicalizer.createBodyHashQuery("{}".getBytes(UTF_8));
    String signature = signAsTwilio("https://localhost/in/sms" + query);

    post("sms" + query, "{}", "X-Twilio-Signature: " + signature);

    RawHttpSocket.RawMessage delivery = awaitDeliveries(1).getFirst();
    assertThat(delivery.startLine()).isEqualTo("/" + query);
    assertThat(delivery.getHeader("X-Twilio-Signature")).isEqualTo(signature);
  }

  @Test
  void twilioValuesOfOneParameterCannotBeReordered() throws Exception {
    startGateway(TWILIO_SOURCE);
    String signature = signAsTwilio("https://localhost/in/sms?a=1&a=2");

    assertThat(post("sms?a=2&a=1", "", "X-Twilio-Signature: " + signature).getStatus())
        .isEqualTo(401);
  }

  @Test
  void unparsableRequestIsRecordedAsRejection() throws Exception {
    startGateway("in: provider: none");

    assertThat(post("in?token=hunter2 b", "{}").getStatus()).isEqualTo(400);
    assertThat(post("in", "{}", "X-Big: " + "x".repeat(70_000)).getStatus()).isEqualTo(431);
    assertThat(post("in?" + "x".repeat(20_000), "{}").getStatus()).isEqualTo(414);
    // The database writer commits in order, so the rejections are committed once this event is
    // acknowledged.
    assertThat(post("in", "{}").getStatus()).isEqualTo(200);
    assertThat(post("in", "{}").getStatus()).isEqualTo(200);

    List<Rejection> rejections =
        engine.getOperations().listRejections(null, PageRequest.first(10)).data();
    assertThat(rejections)
        .map(rejection -> rejection.source() + " " + rejection.status() + " " + rejection.cause())
        .containsExactlyInAnyOrder(
            "in 400 malformed-request", "in 431 headers-too-large", "in 414 url-too-long");
    assertThat(rejections).noneMatch(rejection -> rejection.detail().contains("hunter2"));
  }
}
