package dev.belay.server.console;

import dev.belay.internal.store.tenant.EndpointQueueLookup;
import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
import dev.belay.model.EventIdPrefix;
import dev.belay.model.OperationException;
import dev.belay.model.QueueId;
import dev.belay.model.operations.SearchFilter;
import dev.belay.server.web.PageRequestContext;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Converts what a user typed or pasted into a filter form to the filters of a link. A link's values
 * are exact and its times are in UTC, so it means the same to everyone.
 */
record FilterForm(EndpointQueueLookup endpointQueueLookup) {
  /** Pasted text also has no-break and zero-width spaces, which {@link String#strip} keeps. */
  private static final String SPACE_CHARACTERS = "\u00a0\u2007\u202f\u200b\ufeff";

  private static final Pattern PREFIX_MARKER = Pattern.compile("(?<=.)(?:\\*|…|\\.\\.\\.)$");
  private static final Pattern SHORTENED_ENDPOINT =
      Pattern.compile(
          "(?:(?i:endpoint)\\h+)?(?:…|\\.\\.\\.)(\\p{Alnum}{4,27})|(ep_\\p{Alnum}{27})");

  /** Returns the fields that have a value, trimmed. */
  static Map<String, String> readFields(PageRequestContext request) {
    var values = new LinkedHashMap<String, String>();
    for (String name : SearchFilter.NAMES) {
      String text = request.getRawParameter(name);
      String value = isUnedited(name, request) ? text : trim(text);
      if (!value.isEmpty()) {
        values.put(name, value);
      }
    }
    return values;
  }

  static String trim(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isSpace(text.charAt(start))) {
      start++;
    }
    while (start < end && isSpace(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  /**
   * Returns the start of a value, if {@code text} ends with an asterisk, or with the ellipsis of a
   * value that a list shortened.
   */
  static Optional<String> findPrefix(String text) {
    Matcher matcher = PREFIX_MARKER.matcher(text);
    return matcher.find() ? Optional.of(text.substring(0, matcher.start())) : Optional.empty();
  }

  /** Returns the event that the id of an event, a message or a delivery identifies. */
  static Optional<EventId> parseBelayId(String text) {
    return SearchFilter.parseEventOrMessageId(text)
        .or(() -> DeliveryId.parse(text).map(DeliveryId::event));
  }

  /**
   * Returns the filters for a link.
   *
   * @throws OperationException if the time zone is unknown, or a shortened endpoint is ambiguous
   */
  Map<String, String> resolveFilters(PageRequestContext request) {
    var filters = new LinkedHashMap<String, String>();
    readFields(request)
        .forEach((name, value) -> {
          Map.Entry<String, String> filter = resolveField(name, value, request);
          filters.put(filter.getKey(), filter.getValue());
        });
    return filters;
  }

  private Map.Entry<String, String> resolveField(
      String name, String value, PageRequestContext request) {
    if (name.equals("since") || name.equals("until")) {
      Optional<Instant> time = FilterTimes.findFixedTime(name, value, parseTimeZone(request));
      return Map.entry(name, time.map(Instant::toString).orElse(value));
    }
    if (isUnedited(name, request)) {
      return Map.entry(name, value);
    }
    return switch (name) {
      case "destination" -> Map.entry(name, resolveEndpoint(value));
      case "type" -> Map.entry(name, findPrefix(value).map(prefix -> prefix + "*").orElse(value));
      case "key", "provider_event_id" ->
          findPrefix(value)
              .map(prefix -> Map.entry(name + "_prefix", prefix))
              .orElse(Map.entry(name, value));
      case "event_id" -> resolveEventId(value);
      default -> Map.entry(name, value);
    };
  }

  /** Accepts the id of an event, a message or a delivery, or its start. */
  private static Map.Entry<String, String> resolveEventId(String text) {
    return parseBelayId(text)
        .map(id -> Map.entry("event_id", id.toString()))
        .or(() ->
            EventIdPrefix.parse(findPrefix(text).orElse(text))
                .map(prefix -> Map.entry("event_id_prefix", prefix.toString())))
        .orElse(Map.entry("event_id", text));
  }

  /** An unedited value came from a link, so its spaces and asterisks are part of it. */
  private static boolean isUnedited(String name, PageRequestContext request) {
    return request.getRawParameter(name).equals(request.getRawParameter("original_" + name));
  }

  /** Resolves an endpoint's id, or its label in a list, to the name of its queue. */
  private String resolveEndpoint(String destination) {
    Matcher matcher = SHORTENED_ENDPOINT.matcher(destination);
    if (!matcher.matches()) {
      return destination;
    }
    List<QueueId> queues =
        endpointQueueLookup.listQueuesByIdSuffix(
            matcher.group(matcher.group(1) != null ? 1 : 2), 2);
    if (queues.size() > 1) {
      throw OperationException.invalid(
          "destination is \"%s\", which matches several endpoints. Open the endpoint from its tenant's page."
              .formatted(destination));
    }
    return queues.isEmpty() ? destination : queues.getFirst().name();
  }

  /** filters.js sets the field {@code time_zone}. Without scripts, pages show and accept UTC. */
  private static ZoneId parseTimeZone(PageRequestContext request) {
    String zoneName = request.getParameter("time_zone");
    try {
      return zoneName.isEmpty() ? ZoneOffset.UTC : ZoneId.of(zoneName);
    } catch (DateTimeException exception) {
      throw OperationException.invalid(
          "time_zone is \"%s\", which the server does not know. Select another time zone in the system's settings."
              .formatted(LogSanitizer.sanitize(zoneName, 60)));
    }
  }

  private static boolean isSpace(char character) {
    return Character.isWhitespace(character) || SPACE_CHARACTERS.indexOf(character) >= 0;
  }
}
