package dev.belay.server.admin;

import dev.belay.internal.access.Actor;
import dev.belay.internal.crypto.Secret;
import dev.belay.internal.listen.ListenRequest;
import dev.belay.internal.listen.ListenResources;
import dev.belay.internal.listen.ListenService;
import dev.belay.model.OperationException;
import dev.belay.server.http.ApiRequest;
import dev.belay.server.http.Parameters;
import dev.belay.server.http.Response;
import dev.belay.spi.TypeFilter;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/**
 * Handles {@code POST /sources/{name}/listen}. Each request has its own virtual thread, so that it
 * holds no permit of the admin API's executor while it waits.
 */
record ListenHandler(ListenService service) {
  private static final List<String> FIELDS =
      List.of("cursor", "since", "type", "filter", "secret", "limit", "wait");

  private static final Executor EXECUTOR =
      task -> Thread.ofVirtual().name("belay-listen").start(task);

  Future<Response> handleRequest(ApiRequest request) {
    ListenRequest listenRequest = parseRequest(request);
    HttpServerRequest httpRequest = request.context().request();
    Actor actor = Actor.getCurrent();
    ListenResources.Lease lease = service.openLease();
    return Future.fromCompletionStage(
            CompletableFuture.supplyAsync(
                () ->
                    actor.call(() ->
                        service.pollEvents(listenRequest, lease, httpRequest.response()::closed)),
                EXECUTOR),
            Vertx.currentContext())
        .onFailure(_ -> lease.close())
        .map(result ->
            new StreamedJsonResponse(httpRequest, result, service::isStopping, _ -> lease.close()));
  }

  private static ListenRequest parseRequest(ApiRequest request) {
    var body = new JsonBody(request);
    var listenRequest =
        new ListenRequest(
            request.getPathParameter("name"),
            body.removeString("cursor").orElse(null),
            body.removeString("since").orElse(null),
            body.removeString("type").map(ListenHandler::parseTypes).orElse(TypeFilter.ALL),
            body.removeString("filter").orElse(null),
            body.removeString("secret").map(ListenHandler::parseSecret).orElse(null),
            body.removeString("limit")
                .map(text -> Parameters.parseLimit(text, ListenRequest.MAX_LIMIT))
                .orElse(ListenRequest.MAX_LIMIT),
            body.removeString("wait")
                .map(text -> Parameters.parseWait(text, ListenRequest.MAX_WAIT))
                .orElse(Duration.ZERO));
    body.rejectRemainingFields(FIELDS);
    return listenRequest;
  }

  private static TypeFilter parseTypes(String text) {
    List<String> patterns =
        Stream.of(text.split(",", -1))
            .map(String::strip)
            .filter(pattern -> !pattern.isEmpty())
            .toList();
    if (patterns.isEmpty()) {
      throw OperationException.invalidField("type", "is empty. List event types or omit it.");
    }
    return new TypeFilter(patterns);
  }

  private static Secret parseSecret(String text) {
    if (text.isBlank()) {
      throw OperationException.invalidField("secret", "is empty. Set a value or omit it.");
    }
    return new Secret(text.strip());
  }
}
