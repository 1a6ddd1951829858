package dev.belay.http.internal.client;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.destination.HttpUrl;
import dev.belay.internal.destination.OAuth2Settings;
import dev.belay.model.Headers;
import dev.belay.spi.AttemptResult;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Base64;

/**
 * A token request of RFC 6749, section 4.4 or 6. Unlike a delivery's, its result has the whole
 * response body, unredacted.
 *
 * @param usesBasic whether the client's credentials are in the Authorization header, or else in the
 *     body. The RFC forbids sending both.
 * @param secretParameters the refresh token and the client assertion, if there are any
 */
record TokenRequest(
    OAuth2Settings settings, Route route, boolean usesBasic, Headers secretParameters)
    implements ClientRequest {
  static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** Receivers limit a request's headers to less than this, so no usable token is larger. */
  private static final int MAX_RESPONSE_BYTES = 64 << 10;

  @Override
  public String getMethod() {
    return "POST";
  }

  @Override
  public byte[] encodeHead() {
    HttpUrl url = settings.tokenUrl();
    Headers headers =
        Headers.of(
                "Host",
                url.getAuthority(),
                "Accept",
                "application/json",
                "Content-Type",
                "application/x-www-form-urlencoded",
                "Content-Length",
                Integer.toString(getBody().length))
            .without(name -> settings.extraHeaders().getFirst(name) != null)
            .append(settings.extraHeaders())
            .append(route.createForwardingHeaders());
    if (usesBasic) {
      headers = headers.with("Authorization", formatBasicAuthorization(settings));
    }
    String requestTarget = (route.isAbsoluteForm() ? url.getOrigin() : "") + url.requestTarget();
    return RequestHeadEncoder.encode(getMethod(), requestTarget, headers).getBytes(US_ASCII);
  }

  /** Section 2.3.1 of the RFC form-encodes the id and the secret before base64. */
  static String formatBasicAuthorization(OAuth2Settings settings) {
    String userInfo =
        URLEncoder.encode(settings.clientId(), UTF_8)
            + ":"
            + URLEncoder.encode(settings.clientSecret().reveal(), UTF_8);
    return "Basic " + Base64.getEncoder().encodeToString(userInfo.getBytes(US_ASCII));
  }

  @Override
  public byte[] getBody() {
    var form =
        new StringBuilder("grant_type=")
            .append(settings.refreshTokenStore() == null ? "client_credentials" : "refresh_token");
    secretParameters.forEach((name, value) -> appendParameter(form, name, value));
    settings.extraParameters().forEach((name, value) -> appendParameter(form, name, value));
    if (!settings.scopes().isEmpty()) {
      appendParameter(form, "scope", String.join(" ", settings.scopes()));
    }
    if (settings.audience() != null) {
      appendParameter(form, "audience", settings.audience());
    }
    if (!usesBasic) {
      appendParameter(form, "client_id", settings.clientId());
    }
    if (settings.assertion() != null) {
      appendParameter(
          form, "client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer");
    } else if (!usesBasic) {
      appendParameter(form, "client_secret", settings.clientSecret().reveal());
    }
    return form.toString().getBytes(US_ASCII);
  }

  private static void appendParameter(StringBuilder form, String name, String value) {
    form.append('&')
        .append(URLEncoder.encode(name, UTF_8))
        .append('=')
        .append(URLEncoder.encode(value, UTF_8));
  }

  @Override
  public int getMaxResponseBytes() {
    return MAX_RESPONSE_BYTES;
  }

  @Override
  public long getResponseBodyTimeoutMillis() {
    return TIMEOUT.toMillis();
  }

  @Override
  public AttemptResult convertResponse(ResponseAccumulator response, InstantSource clock) {
    if (!response.isSuccess()) {
      return new AttemptResult.HttpError(response.getStatus(), response.getBodyPrefix(), null);
    }
    if (response.exceedsMaxBodyBytes()) {
      return new AttemptResult.NoResponse(
          "the response exceeds " + (MAX_RESPONSE_BYTES >> 10) + " KB");
    }
    return response.isComplete()
        ? new AttemptResult.Accepted(response.getStatus(), response.getBodyPrefix(), null)
        : new AttemptResult.NoResponse("the response is incomplete");
  }
}
