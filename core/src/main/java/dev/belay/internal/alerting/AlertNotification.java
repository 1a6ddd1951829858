package dev.belay.internal.alerting;

import dev.belay.internal.event.IncomingEvent;
import dev.belay.internal.event.InternalEventFactory;
import dev.belay.internal.event.Route;
import dev.belay.model.Event;
import dev.belay.model.Payload;
import dev.belay.model.operations.Alert;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A notification that an alert is firing or has cleared. It is stored and delivered as an event.
 */
public record AlertNotification(Alert alert, boolean firing, Instant createdAt) {
  /** The source name of notification events. No configured source can have this name. */
  public static final String SOURCE = "(alerts)";

  /** Parses the JSON body of a notification. It does not accept the Slack format. */
  public static AlertNotification parse(byte[] body) {
    JsonNode json = JsonMapper.shared().readTree(body);
    return new AlertNotification(
        new Alert(
            json.path("rule").asString(),
            json.path("subject").stringValue(null),
            json.path("summary").asString(),
            json.path("action").asString(),
            Instant.parse(json.path("since").asString())),
        json.path("status").asString().equals("firing"),
        Instant.parse(json.path("at").asString()));
  }

  public String formatTitle() {
    return (firing ? "Belay alert: " : "Belay alert cleared: ")
        + alert.rule()
        + (alert.subject() == null ? "" : " (" + alert.subject() + ")");
  }

  public String formatDetail() {
    return firing
        ? alert.summary() + "\nNext: " + alert.action()
        : "The alert lasted %s. Its first summary was: %s"
            .formatted(
                AgeFormat.format(Duration.between(alert.since(), createdAt)), alert.summary());
  }

  /** Returns one event for each format (JSON or Slack) that {@code channels} use. */
  List<IncomingEvent> toIncomingEvents(List<AlertChannel> channels) {
    var incomingEvents = new ArrayList<IncomingEvent>();
    channels.stream()
        .collect(Collectors.groupingBy(AlertChannel::usesSlackFormat))
        .forEach((usesSlackFormat, sameFormatChannels) -> {
          Event event = toEvent(usesSlackFormat);
          incomingEvents.add(
              InternalEventFactory.createIncomingEvent(
                  event,
                  List.of(),
                  sameFormatChannels.stream()
                      .map(channel -> Route.to(channel.destination(), event.key(), null))
                      .toList()));
        });
    return incomingEvents;
  }

  Event toEvent(boolean usesSlackFormat) {
    var json = JsonMapper.shared().createObjectNode();
    if (usesSlackFormat) {
      json.put(
          "text", "*" + escapeForSlack(formatTitle()) + "*\n" + escapeForSlack(formatDetail()));
    } else {
      json.put("status", firing ? "firing" : "resolved")
          .put("rule", alert.rule())
          .put("subject", alert.subject())
          .put("summary", alert.summary())
          .put("action", alert.action())
          .put("since", alert.since().toString())
          .put("at", createdAt.toString())
          .put("text", formatTitle() + "\n" + formatDetail());
    }
    Payload payload =
        InternalEventFactory.createJsonPayload(JsonMapper.shared().writeValueAsBytes(json));
    return InternalEventFactory.createBuilder(SOURCE, createdAt, payload)
        .type(firing ? "alert.firing" : "alert.resolved")
        .key(alert.formatKey())
        .build();
  }

  /** Escapes Slack markup, so that text from a receiver cannot insert a link or a mention. */
  private static String escapeForSlack(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }
}
