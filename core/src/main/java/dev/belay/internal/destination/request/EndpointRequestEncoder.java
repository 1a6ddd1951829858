package dev.belay.internal.destination.request;

import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.internal.destination.StandardWebhooksSigner.ExpiringKey;
import dev.belay.model.Message;
import dev.belay.model.Payload;
import dev.belay.model.sending.TenantMessage;
import java.util.List;
import java.util.Objects;

/**
 * Encodes requests to a tenant's endpoint. They do not reveal the source, queue, attempt number or
 * trace.
 */
final class EndpointRequestEncoder extends RequestEncoder {
  /** The only headers of an event that are sent, unless the endpoint or its script sets them. */
  private static final List<String> EVENT_HEADERS =
      List.of("Content-Type", TenantMessage.TEST_HEADER);

  private final boolean usesAccessToken;

  EndpointRequestEncoder(EndpointTarget target) {
    super(
        target.oauth2() == null ? target.url() : removeCredentials(target.url()),
        target
            .headers()
            .without(name ->
                target.isReservedHeader(name)
                    || (target.oauth2() != null && name.equalsIgnoreCase("Authorization")))
            .with(
                "User-Agent",
                Objects.requireNonNullElse(target.headers().getFirst("User-Agent"), "Belay")),
        target.keys().stream().map(ExpiringKey::signingKey).toList());
    this.usesAccessToken = target.oauth2() != null;
  }

  private static HttpUrl removeCredentials(HttpUrl url) {
    return new HttpUrl(url.secure(), url.host(), url.port(), url.requestTarget(), null);
  }

  @Override
  boolean usesAccessToken() {
    return usesAccessToken;
  }

  @Override
  void appendRequestLineAndHeaders(StringBuilder builder, Message message) {
    Payload payload = message.event().payload();
    builder
        .append(payload.method())
        .append(' ')
        .append(url.requestTarget())
        .append(encodedVersionAndStaticHeaders);
    for (String name : EVENT_HEADERS) {
      String value = payload.headers().getFirst(name);
      if (value != null && staticHeaders.getFirst(name) == null) {
        appendHeader(builder, name, HeaderValueEncoder.encodeProviderHeader(value));
      }
    }
    appendHeader(builder, "Content-Length", Integer.toString(payload.body().length));
  }
}
