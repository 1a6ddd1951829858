package dev.belay.server.console;

import dev.belay.internal.alerting.AlertRule;
import dev.belay.internal.tenant.EndpointAutoDisabler;
import dev.belay.model.operations.Alert;
import dev.belay.model.operations.SearchFilter;
import dev.belay.server.http.UrlEncoding;
import dev.belay.server.web.PageUrls;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** A link from an alert to a console page. Every role that sees alerts may open it. */
public record AlertLink(String label, String url) {
  private static final AlertLink UNHEALTHY_TENANTS =
      new AlertLink("See the affected tenants", "/console/tenants?unhealthy=true");

  /**
   * Returns the links of {@code alert}, of which the first is the page that fixes it. The list is
   * empty only for a rule that this version does not have.
   */
  public static List<AlertLink> listFor(Alert alert) {
    return Stream.of(AlertRule.values())
        .filter(rule -> rule.getExternalName().equals(alert.rule()))
        .flatMap(rule -> listFor(rule, Objects.requireNonNullElse(alert.subject(), "")).stream())
        .toList();
  }

  /** {@code subject} is empty for a rule that has none. */
  private static List<AlertLink> listFor(AlertRule rule, String subject) {
    var source = new AlertLink("Open the source", PageUrls.forSource(subject));
    var rejections = new AlertLink("See the rejected requests", PageUrls.forRejections(subject));
    var destination = new AlertLink("Open the destination", PageUrls.forDestination(subject));
    return switch (rule) {
      case DELIVERY_RATE, DESTINATION_UNREACHABLE, NO_SUCCESS -> List.of(destination);
      case RETRY_BACKLOG -> List.of(new AlertLink("See the destinations", "/console/destinations"));
      case DEAD_LETTERS -> List.of(new AlertLink("See the dead letters", "/console/dead"));
      case UNKNOWN_DESTINATION ->
          List.of(linkToDeliveries("See the held deliveries", subject, "held"), destination);
      case MISSING_OUTCOMES ->
          List.of(
              new AlertLink(
                  "See the missing outcomes",
                  UrlEncoding.buildUrl(
                      "/console/deliveries/missing-outcomes", Map.of("destination", subject))));
      case ALERT_CHANNEL ->
          List.of(
              new AlertLink(
                  "See the notifications", PageUrls.forDeliveries(Map.of("destination", subject))));
      case SIGNATURE_FAILURES, UNAVAILABLE -> List.of(rejections, source);
      case SOURCE_SILENT, MISSED_EVENTS -> List.of(source, rejections);
      case RECONCILIATION_FAILED ->
          List.of(new AlertLink("Open the reconciliation", source.url() + "#reconciliation"));
      case CONFLICTS -> List.of(linkToEvents("See the conflicts", subject, "conflict", "true"));
      case UNREADABLE_TYPE, UNROUTED_EVENTS ->
          List.of(linkToEvents("See the unrouted events", subject, "unrouted", "true"), source);
      case TENANTS_FAILING -> List.of(UNHEALTHY_TENANTS);
      case ENDPOINTS_DISABLED ->
          List.of(
              UNHEALTHY_TENANTS,
              linkToEvents(
                  "See the events",
                  EndpointAutoDisabler.OPERATIONAL_EVENT_SOURCE,
                  "type",
                  EndpointAutoDisabler.DISABLED_EVENT_TYPE));
      case MESSAGES_EXHAUSTED ->
          List.of(
              linkToDeliveries("See the dead letters", SearchFilter.TENANTS, "dead"),
              UNHEALTHY_TENANTS);
      case UNSERVED_WORK, LOW_DISK, DATABASE, CONFIG_RELOAD_FAILED, MASTER_KEY, RETENTION_LAG ->
          List.of(new AlertLink("See the steps to fix it", "/console/system#" + rule));
    };
  }

  private static AlertLink linkToEvents(
      String label, String sourceName, String filterName, String filterValue) {
    return new AlertLink(
        label,
        UrlEncoding.buildUrl(
            "/console/events", Map.of("source", sourceName, filterName, filterValue)));
  }

  private static AlertLink linkToDeliveries(String label, String destinationName, String state) {
    return new AlertLink(
        label, PageUrls.forDeliveries(Map.of("destination", destinationName, "state", state)));
  }
}
