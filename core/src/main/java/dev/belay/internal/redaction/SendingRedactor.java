package dev.belay.internal.redaction;

import static dev.belay.internal.access.Actor.HIDDEN;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.access.Actor;
import dev.belay.internal.destination.HttpTarget;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.EndpointAttempt;
import dev.belay.model.sending.TenantMessage;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Removes from tenants' data the payloads and secrets that a client may not read. */
public record SendingRedactor(boolean canReadPayloads, boolean canReadSecrets) {
  /**
   * The minimum length of a URL component that is redacted from a response. A shorter component
   * would match ordinary text.
   */
  private static final int MIN_SECRET_LENGTH = 4;

  private static final Pattern URL_DELIMITER = Pattern.compile("[/?&=@:#;]");

  /** Svix's SDKs require a payload to be a JSON object. */
  public static final String HIDDEN_PAYLOAD = "{\"hidden\":true}";

  public static SendingRedactor forCurrentActor() {
    Actor actor = Actor.getCurrent();
    return new SendingRedactor(actor.canReadPayloads(), actor.canReadSecrets());
  }

  /** The user, the path and the query of an endpoint's URL may be credentials. */
  public Endpoint redactEndpoint(Endpoint endpoint) {
    return canReadSecrets ? endpoint : endpoint.withUrl(redactUrl(endpoint.settings().url()));
  }

  /** Hides each value whose name suggests a credential. */
  public Map<String, String> redactMetadata(Map<String, String> metadata) {
    var redactedMetadata = new LinkedHashMap<>(metadata);
    redactedMetadata.replaceAll(
        (name, value) -> canReadSecrets || !HttpTarget.isCredentialName(name) ? value : HIDDEN);
    return redactedMetadata;
  }

  public TenantMessage redactMessage(TenantMessage message) {
    return canReadPayloads || message.isErased()
        ? message
        : message.withPayload(HIDDEN_PAYLOAD.getBytes(UTF_8));
  }

  public EndpointAttempt redactAttempt(EndpointAttempt attempt) {
    String url =
        canReadSecrets || attempt.url().isEmpty() ? attempt.url() : redactUrl(attempt.url());
    return attempt.withUrlAndResponse(url, redactResponse(attempt, url));
  }

  private String redactResponse(EndpointAttempt attempt, String redactedUrl) {
    String response = attempt.response();
    if (!canReadPayloads && !response.isEmpty()) {
      return attempt.statusCode() == 0 ? DiagnosticRedactor.redactFailure(response) : HIDDEN;
    }
    if (canReadSecrets) {
      return response;
    }
    if (!attempt.redacted()) {
      // The response was stored without redaction, so it may contain a header or URL that the
      // endpoint no longer has. Omit it.
      return "";
    }
    // An error page often repeats the URL.
    for (String urlPart :
        URL_DELIMITER
            .splitAsStream(attempt.url())
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList()) {
      if (urlPart.length() >= MIN_SECRET_LENGTH && !redactedUrl.contains(urlPart)) {
        response = response.replace(urlPart, "…");
      }
    }
    return response;
  }

  private static String redactUrl(String url) {
    return url.isEmpty() ? url : HttpUrl.parseStored(url).toString();
  }
}
