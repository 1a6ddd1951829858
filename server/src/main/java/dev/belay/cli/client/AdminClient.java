package dev.belay.cli.client;

import dev.belay.config.ConfigException;
import dev.belay.internal.crypto.Secret;
import dev.belay.model.Headers;
import dev.belay.server.http.UrlEncoding;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A client for the admin API. Every request throws {@link CommandException} if the response status
 * is not 2xx, or {@link ConfigException} if the response lists validation errors.
 */
public record AdminClient(ListenerClient listenerClient, Secret token) {
  private static final String BASE_PATH = "/admin/v1";

  public AdminClient {
    if (!token.reveal().matches("[ -~]+")) {
      throw CommandException.ofUsageError(
          "the token is empty, or has a character that is invalid in an HTTP header. Copy it again.");
    }
  }

  public JsonNode get(String path) {
    return parseJsonObject(openStream(path));
  }

  public JsonNode getPage(String path, Map<String, String> query) {
    return get(UrlEncoding.buildUrl(path, query));
  }

  public JsonNode post(String path, Map<String, ?> body) {
    return parseJsonObject(sendRequest("POST", path, Headers.NONE, body));
  }

  public JsonNode delete(String path) {
    return parseJsonObject(sendRequest("DELETE", path, Headers.NONE, null));
  }

  public ListenerResponse openStream(String path) {
    return sendRequest("GET", path, Headers.NONE, null);
  }

  ListenerResponse sendRequest(
      String method, String path, Headers extraHeaders, @Nullable Map<String, ?> body) {
    var headers =
        Headers.of("Authorization", "Bearer " + token.reveal(), "Content-Type", "application/json");
    ListenerResponse response =
        listenerClient.sendRequest(
            method,
            BASE_PATH + path,
            headers.append(extraHeaders),
            body == null ? null : JsonMapper.shared().writeValueAsBytes(body));
    if (response.isSuccessful()) {
      return response;
    }
    if (response.status() == 401) {
      throw CommandException.ofFailure(
          listenerClient.baseUrl()
              + " rejected the token. An API key, in --token or BELAY_TOKEN, may have expired or been revoked. Use the configuration that the server was started with, or pass --token. A changed token needs a restart.");
    }
    JsonNode error = response.readJson();
    JsonNode message = error.path("message");
    if (!message.isString()) {
      throw createUnexpectedResponseException(response);
    }
    if (!error.path("errors").isEmpty()) {
      throw new ConfigException(
          error.path("errors").valueStream().map(item -> item.asString("")).toList());
    }
    throw CommandException.ofErrorResponse(response.status(), message.asString());
  }

  JsonNode parseJsonObject(ListenerResponse response) {
    JsonNode body = response.readJson();
    if (!body.isObject()) {
      throw createUnexpectedResponseException(response);
    }
    return body;
  }

  CommandException createUnexpectedResponseException(ListenerResponse response) {
    return CommandException.ofConnectionFailure(
        "%s returned HTTP %d with a body that is not from Belay's admin API. Check the address."
            .formatted(listenerClient.baseUrl(), response.status()));
  }
}
