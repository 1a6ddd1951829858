package dev.belay.server.svix;

import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.EndpointSettings;
import dev.belay.model.sending.RedactedHeaders;
import dev.belay.sending.EndpointService;
import dev.belay.server.svix.ResponseSchemas.EndpointHeadersOut;
import dev.belay.server.svix.ResponseSchemas.EndpointOut;
import dev.belay.server.svix.ResponseSchemas.EndpointSecretOut;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Handles the routes for endpoints, their secrets and their headers. */
final class EndpointHandlers {
  /**
   * SDKs from 2.7 on require the new key in a rotation's response. The older Java SDK fails on it.
   */
  private static final Pattern SDK_WITHOUT_ROTATED_KEY =
      Pattern.compile("svix-libs/(1|2\\.[0-6])\\.");

  private EndpointHandlers() {}

  static SendingResponse createEndpoint(SendingRequest request) {
    return createEndpoint(request, null);
  }

  static SendingResponse listEndpoints(SendingRequest request) {
    return request
        .parseQuery()
        .createPaginator(false)
        .respond(
            request.loadEndpointService()::listEndpoints, Endpoint::id, request::describeEndpoint);
  }

  static SendingResponse getEndpoint(SendingRequest request) {
    return SendingResponse.of(
        200,
        request.describeEndpoint(
            request.loadEndpointService().getEndpoint(request.getPathParameter("ep"))));
  }

  static SendingResponse putEndpoint(SendingRequest request) {
    String uid =
        ApplicationHandlers.toUidOrNull(request.getPathParameter("ep"), Endpoint.ID_PREFIX_PATTERN);
    return uid != null && request.loadEndpointService().findEndpoint(uid).isEmpty()
        ? createEndpoint(request, uid)
        : updateEndpoint(
            request, (fields, current) -> parseSettings(fields, uid, current.url().isEmpty()));
  }

  static SendingResponse patchEndpoint(SendingRequest request) {
    return updateEndpoint(request, EndpointHandlers::mergeSettings);
  }

  static SendingResponse deleteEndpoint(SendingRequest request) {
    request.loadEndpointService().deleteEndpoint(request.getPathParameter("ep"));
    return SendingResponse.NO_CONTENT;
  }

  static SendingResponse getSecret(SendingRequest request) {
    String key = request.loadEndpointService().getSecret(request.getPathParameter("ep"));
    return SendingResponse.of(200, new EndpointSecretOut(key));
  }

  static SendingResponse rotateSecret(SendingRequest request) {
    rotateOperationalSecret(request);
    String userAgent = Objects.requireNonNullElse(request.apiRequest().getHeader("User-Agent"), "");
    return SDK_WITHOUT_ROTATED_KEY.matcher(userAgent).lookingAt()
        ? SendingResponse.NO_CONTENT
        : getSecret(request);
  }

  /** Unlike a tenant's rotation, Svix does not return the key here. */
  static SendingResponse rotateOperationalSecret(SendingRequest request) {
    JsonFields fields = request.parseBody();
    request
        .loadEndpointService()
        .rotateSecret(
            request.getPathParameter("ep"),
            fields.getString(fields.resolveAlias("key", "secret"), null),
            fields.getDurationFromSeconds("gracePeriodSeconds"));
    return SendingResponse.NO_CONTENT;
  }

  static SendingResponse getHeaders(SendingRequest request) {
    RedactedHeaders headers =
        request.loadEndpointService().getHeaders(request.getPathParameter("ep"));
    return SendingResponse.of(
        200, new EndpointHeadersOut(headers.visibleHeaders(), headers.sensitiveNames()));
  }

  static SendingResponse putHeaders(SendingRequest request) {
    JsonFields fields = request.parseBody();
    request
        .loadEndpointService()
        .updateHeaders(
            request.getPathParameter("ep"),
            _ -> {
              requireHeaders(fields);
              return fields.getStringMap("headers", Map.of());
            });
    return SendingResponse.NO_CONTENT;
  }

  /**
   * Removes each header that is listed in {@code deleteHeaders} or set to null, and sets the
   * others.
   */
  static SendingResponse patchHeaders(SendingRequest request) {
    JsonFields fields = request.parseBody();
    request
        .loadEndpointService()
        .updateHeaders(
            request.getPathParameter("ep"),
            headers -> {
              JsonFields headerFields = requireHeaders(fields);
              fields.getStringList("deleteHeaders", List.of()).forEach(headers::remove);
              for (String name : headerFields.json().propertyNames()) {
                headers.compute(name, (_, _) -> headerFields.getString(name, null));
              }
              return headers;
            });
    return SendingResponse.NO_CONTENT;
  }

  private static JsonFields requireHeaders(JsonFields fields) {
    return fields.requirePresent("headers", fields.getObject("headers"));
  }

  private static SendingResponse createEndpoint(
      SendingRequest request, @Nullable String defaultUid) {
    EndpointService endpoints = request.loadEndpointService();
    JsonFields fields = request.parseBody();
    String type = fields.requireString("type", EndpointOut.HTTP_TYPE);
    boolean isPolling = type.equals(EndpointOut.POLLING_TYPE);
    if (!isPolling && !type.equals(EndpointOut.HTTP_TYPE)) {
      throw fields.createInvalidFieldException("type", "must be http or polling.");
    }
    String id = fields.getString("id", null);
    EndpointSettings settings = parseSettings(fields, defaultUid, isPolling);
    if (isPolling) {
      List.of("url", "secret", "headers")
          .forEach(
              name -> fields.rejectUnsupported(name, "A polling endpoint is sent no requests."));
    }
    return SendingResponse.of(
        201,
        request.describeEndpoint(
            isPolling
                ? endpoints.createPollingEndpoint(id, settings)
                : endpoints.createEndpoint(
                    id,
                    settings,
                    fields.getString("secret", null),
                    fields.getStringMap("headers", Map.of()))));
  }

  /**
   * Updates the endpoint's settings. Accepts the fields {@code secret} and {@code headers} only if
   * they equal the stored values, as when a PUT that created the endpoint is repeated.
   */
  private static SendingResponse updateEndpoint(
      SendingRequest request, BiFunction<JsonFields, EndpointSettings, EndpointSettings> updater) {
    EndpointService endpoints = request.loadEndpointService();
    String reference = request.getPathParameter("ep");
    JsonFields fields = request.parseBody();
    Endpoint endpoint = endpoints.getEndpoint(reference);
    if (endpoint.isPolling()
        && request.describeEndpoint(endpoint).url().equals(fields.getString("url", null))) {
      // A client may send back what it has read.
      fields.json().remove("url");
    }
    String secret = fields.getString("secret", null);
    Map<String, String> headers = fields.getStringMap("headers", Map.of());
    if (secret != null && !endpoints.isCurrentSecret(reference, secret)) {
      throw fields.createInvalidFieldException(
          "secret", "cannot be changed by updating the endpoint. Use POST …/secret/rotate.");
    }
    if (!headers.isEmpty() && !endpoints.hasExactHeaders(reference, headers)) {
      throw fields.createInvalidFieldException(
          "headers", "cannot be changed by updating the endpoint. Use PUT …/headers.");
    }
    return SendingResponse.of(
        200,
        request.describeEndpoint(
            endpoints.updateEndpoint(reference, current -> updater.apply(fields, current))));
  }

  private static EndpointSettings parseSettings(
      JsonFields fields, @Nullable String defaultUid, boolean isPolling) {
    return mergeSettings(
        fields,
        EndpointSettings.of(isPolling ? "" : fields.requireString("url")).withUid(defaultUid));
  }

  private static EndpointSettings mergeSettings(JsonFields fields, EndpointSettings current) {
    fields.rejectUnsupported("channelsQuery", "Use channels.");
    fields.rejectUnsupported("expiry", "Disable the endpoint when it should expire.");
    return new EndpointSettings(
        fields.requireString("url", current.url()),
        fields.getString("uid", current.uid()),
        Objects.requireNonNullElse(fields.getString("description", current.description()), ""),
        fields.getNonEmptyList(
            fields.resolveAlias("eventTypes", "filterTypes"), current.eventTypes()),
        fields.getNonEmptyList("channels", current.channels()),
        fields.getInteger(fields.resolveAlias("throttleRate", "rateLimit"), current.rate()),
        fields.getStringMap("metadata", current.metadata()),
        fields.getBoolean("disabled", current.disabled()));
  }
}
