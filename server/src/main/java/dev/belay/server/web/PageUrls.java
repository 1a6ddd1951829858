package dev.belay.server.web;

import static dev.belay.server.http.UrlEncoding.buildUrl;
import static dev.belay.server.http.UrlEncoding.encodePathSegment;

import dev.belay.internal.config.DefinitionKind;
import dev.belay.internal.definition.DefinitionKey;
import dev.belay.model.EventId;
import dev.belay.model.QueueId;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.DeliverySummary;
import java.util.LinkedHashMap;
import java.util.Map;

/** Builds the URLs of console and portal pages. */
public final class PageUrls {
  /** The last path segment of a page that adds a definition. No definition can have this name. */
  public static final String NEW_DEFINITION = "_new";

  public static final String LIVE_TAIL = "/console/events/live";

  private PageUrls() {}

  public static Map<String, String> withParameter(
      Map<String, String> query, String name, String value) {
    var newQuery = new LinkedHashMap<>(query);
    newQuery.put(name, value);
    return newQuery;
  }

  public static String forEvent(EventId id) {
    return "/console/events/" + id;
  }

  public static String forEvents(String filterName, String value) {
    return buildUrl("/console/events", Map.of(filterName, value));
  }

  public static String forProviderEvent(String sourceName, String providerEventId) {
    return buildUrl(
        "/console/events", Map.of("source", sourceName, "provider_event_id", providerEventId));
  }

  public static String forRecoveredEvents(String sourceName) {
    return buildUrl("/console/events", Map.of("source", sourceName, "recovered", "true"));
  }

  public static String forAction(long id) {
    return "/console/actions/" + id;
  }

  public static String forDeliveries(Map<String, String> filters) {
    return buildUrl("/console/deliveries", filters);
  }

  public static String forDestination(String name) {
    return "/console/destinations/" + encodePathSegment(new QueueId(name).getDestinationName());
  }

  public static String forSource(String name) {
    return "/console/sources/" + encodePathSegment(name);
  }

  public static String forDefinitions(DefinitionKind kind) {
    return "/console/" + kind.getSectionName();
  }

  public static String forDefinition(DefinitionKey key) {
    return forDefinitions(key.kind()) + "/" + encodePathSegment(key.name());
  }

  public static String forNewDefinition(DefinitionKind kind) {
    return forDefinitions(kind) + "/" + NEW_DEFINITION;
  }

  public static String forRejections(String sourceName) {
    return buildUrl("/console/refused", Map.of("source", sourceName));
  }

  public static String forTenant(String id) {
    return "/console/tenants/" + encodePathSegment(id);
  }

  public static String forEndpoint(String id) {
    return "/portal/endpoints/" + encodePathSegment(id);
  }

  public static String forEventType(String name) {
    return "/portal/event-types/" + encodePathSegment(name);
  }

  public static String forMessage(String id) {
    return "/portal/messages/" + encodePathSegment(id);
  }

  /**
   * Returns the URL of the confirmation page, which counts the matching deliveries and asks for a
   * reason.
   */
  public static String forBulkAction(BulkAction.Kind kind, Map<String, String> filters) {
    return buildUrl("/console/actions/" + kind, filters);
  }

  public static String forExport(Map<String, String> filters) {
    return buildUrl("/console/events/export", filters);
  }

  public static String forErasure(Map<String, String> filters) {
    return buildUrl("/console/actions/erase", filters);
  }

  public static String forBulkAction(BulkAction.Kind kind, DeliverySummary delivery) {
    return forBulkAction(
        kind,
        Map.of("delivery_id", delivery.id().toString(), "state", delivery.state().toString()));
  }
}
