package dev.belay.http.internal.client;

import dev.belay.internal.crypto.Secret;
import dev.belay.internal.destination.OAuth2Settings;
import dev.belay.internal.destination.request.SecretRedactor;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.Headers;
import dev.belay.spi.AttemptResult;
import java.time.Duration;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** Interprets the result of a {@link TokenRequest}. */
final class TokenResponseParser {
  /** Wider than RFC 6750 allows, since some servers' tokens have characters such as | and !. */
  private static final Pattern HEADER_SAFE_TOKEN = Pattern.compile("[ -~]+");

  private static final Duration MAX_LIFETIME = Duration.ofDays(365);
  private static final int MAX_ERROR_LENGTH = 200;
  private static final int MAX_REFRESH_TOKEN_LENGTH = 16 << 10;
  private static final String CREDENTIAL_KEYS = "oauth2.client-id and oauth2.client-secret";

  private TokenResponseParser() {}

  /** An error's text omits the client secret and the values of {@code secretParameters}. */
  static TokenResult parse(
      AttemptResult result, OAuth2Settings settings, Headers secretParameters) {
    Headers secrets =
        Headers.of(
                "Authorization",
                TokenRequest.formatBasicAuthorization(settings),
                "client-secret",
                settings.clientSecret().reveal())
            .append(secretParameters)
            .append(settings.extraHeaders());
    SecretRedactor redactor = SecretRedactor.create(settings.tokenUrl(), secrets);
    return switch (result) {
      case AttemptResult.Accepted accepted -> parseToken(accepted, redactor);
      case AttemptResult.HttpError error ->
          createRejection(error.status(), parseJson(error.responseBody()), redactor);
      default -> createFailure(result.describe());
    };
  }

  static @Nullable Secret findRefreshToken(AttemptResult result) {
    String token =
        result instanceof AttemptResult.Accepted accepted
            ? getText(parseJson(accepted.responseBody()), "refresh_token")
            : "";
    return token.isEmpty() || token.length() > MAX_REFRESH_TOKEN_LENGTH ? null : new Secret(token);
  }

  /**
   * Returns whether the other way of sending the client's credentials could change {@code result}.
   * Servers report the wrong way as 400, 401 or 403, with various error codes.
   */
  static boolean mayBeClientAuthenticationError(AttemptResult result) {
    return result instanceof AttemptResult.HttpError error
        && (error.status() == 400 || error.status() == 401 || error.status() == 403)
        && !getText(parseJson(error.responseBody()), "error").equals("invalid_scope");
  }

  /** Returns whether {@code result} blames something other than the client's credentials. */
  static boolean isParameterError(AttemptResult result) {
    return result instanceof AttemptResult.HttpError error
        && findParameterKeys(error.status(), getText(parseJson(error.responseBody()), "error"))
            != null;
  }

  private static TokenResult parseToken(AttemptResult.Accepted response, SecretRedactor redactor) {
    JsonNode json = parseJson(response.responseBody());
    String token = getText(json, "access_token").strip();
    if (token.isEmpty()) {
      return json.has("error")
          ? createRejection(response.status(), json, redactor)
          : createFailure(
              "the response is not JSON with an access_token. Check that it is the token endpoint");
    }
    if (!HEADER_SAFE_TOKEN.matcher(token).matches()) {
      return createFailure("the access_token has a character that a header cannot have");
    }
    // Some servers omit the type, or name their own for what is a bearer token, so only the types
    // that are known to need a proof of possession are rejected.
    String type = getText(json, "token_type");
    if (type.matches("(?i)dpop|mac|pop")) {
      return createFailure("the token_type is " + type + ", and only Bearer is supported");
    }
    return new TokenResult.Token(new Secret(token), parseLifetime(json.path("expires_in")));
  }

  /** Some servers send the number as a string, and some send 0 for a token that does not expire. */
  private static @Nullable Duration parseLifetime(JsonNode expiresIn) {
    double seconds = expiresIn.asDouble(0);
    return seconds > 0
        ? Duration.ofMillis((long) Math.min(seconds * 1000, (double) MAX_LIFETIME.toMillis()))
        : null;
  }

  /** Quotes only the error fields of RFC 6749, section 5.2. Any other body may have a secret. */
  private static TokenResult createRejection(int status, JsonNode json, SecretRedactor redactor) {
    String errorCode = getText(json, "error");
    String description = getText(json, "error_description");
    String details = description.isEmpty() ? errorCode : errorCode + ": " + description;
    String redactedDetails = redactor.redactText(details).lines().findFirst().orElse("");
    String keys = findParameterKeys(status, errorCode);
    if (keys == null && (status == 400 || status == 401 || status == 403 || status / 100 == 2)) {
      keys = CREDENTIAL_KEYS;
    }
    return createFailure(
        "it returned HTTP "
            + status
            + (redactedDetails.isEmpty()
                ? ""
                : " (" + LogSanitizer.sanitize(redactedDetails, MAX_ERROR_LENGTH) + ")")
            + (status / 100 == 3 ? ", and no redirect is followed" : "")
            + (keys == null ? "" : ". Check " + keys));
  }

  private static @Nullable String findParameterKeys(int status, String errorCode) {
    return switch (errorCode) {
      case "invalid_scope" -> "oauth2.scopes";
      case "invalid_target", "invalid_resource" -> "oauth2.audience and oauth2.scopes";
      // Auth0 uses this code with 403 for the audience, and with 401 for the secret.
      case "access_denied" -> status == 403 ? "oauth2.audience and oauth2.scopes" : null;
      case "unsupported_grant_type" -> "that oauth2.client-id may use the client credentials grant";
      default -> null;
    };
  }

  private static TokenResult createFailure(String reason) {
    return new TokenResult.Failure("cannot get a token from oauth2.token-url: " + reason);
  }

  private static String getText(JsonNode json, String fieldName) {
    return json.path(fieldName).stringValueOpt().orElse("");
  }

  private static JsonNode parseJson(byte[] body) {
    try {
      return JsonMapper.shared().readTree(body);
    } catch (JacksonException _) {
      return MissingNode.getInstance();
    }
  }
}
