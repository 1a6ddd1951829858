package dev.belay.server.http;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.store.access.AuditLog;
import dev.belay.model.EventId;
import dev.belay.model.operations.SearchFilter;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Guards and audits the requests that read payloads, secrets or backups. */
public record ReadAuditor(AuditLog auditLog) {
  private static final Pattern PATH_PARAMETER = Pattern.compile(":(\\w+)");
  private static final String REPLACEMENT_KEY_PREFIX = "audited-parameter:";
  private static final String EVENT_ID_KEY = "audited-event-id";

  /** Adds to the request's entry the event that it reads, which its path does not name. */
  public static void setEventId(RoutingContext context, EventId id) {
    context.put(EVENT_ID_KEY, id);
  }

  /**
   * Makes the request's entry have {@code id} in place of the path parameter {@code name}, whose
   * value may be an alias that an erasure must remove.
   */
  public static void replacePathParameter(RoutingContext context, String name, String id) {
    context.put(REPLACEMENT_KEY_PREFIX + name, id);
  }

  /**
   * Throws {@link HttpStatusException} if {@code request} searches bodies that {@code principal}
   * may not read.
   */
  public static void authorizeBodySearch(HttpServerRequest request, Principal principal) {
    if (!principal.hasPermission(Permission.READ_PAYLOADS) && isBodySearch(request)) {
      principal.requirePermission(Permission.READ_PAYLOADS);
    }
  }

  /**
   * Records a successful request, if it is audited. The caller withholds the response until the
   * future completes. The entry omits the query, which may have the text of a search.
   */
  public Optional<CompletableFuture<Boolean>> recordRequest(
      RoutingContext context, Route<?> route, Principal principal) {
    HttpServerRequest request = context.request();
    return route
        .findAuditedRead(principal)
        .or(() -> Optional.of(AuditAction.BODY_SEARCH).filter(_ -> isBodySearch(request)))
        .map(action ->
            principal
                .toActor(context)
                .call(() -> auditLog.recordRead(action, formatTarget(context, route), null)));
  }

  private static String formatTarget(RoutingContext context, Route<?> route) {
    EventId eventId = context.get(EVENT_ID_KEY);
    return formatPath(context, route) + (eventId == null ? "" : "?event_id=" + eventId);
  }

  private static String formatPath(RoutingContext context, Route<?> route) {
    return PATH_PARAMETER
        .matcher(route.getPath())
        .replaceAll(match -> {
          String name = match.group(1);
          return Matcher.quoteReplacement(
              context.get(REPLACEMENT_KEY_PREFIX + name, context.pathParam(name)));
        });
  }

  private static boolean isBodySearch(HttpServerRequest request) {
    return request.query() != null
        && !Parameters.decode(request.query()).getFirst(SearchFilter.CONTAINS).isEmpty();
  }
}
