package dev.belay.server.svix;

import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.MessageStatus;
import dev.belay.server.http.Parameters;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The query parameters that several routes of the sending API share. A parameter with an empty
 * value is treated as absent.
 */
record SendingQuery(Parameters parameters) {
  static final String STATUS_CLASS_SYNTAX = "0, 100, 200, 300, 400 or 500";

  private static final Pattern EVENT_TYPES_NAME = Pattern.compile("event_types(\\[\\d*])?");

  boolean getBoolean(String name, boolean defaultValue) {
    return parameters.getBoolean(name, defaultValue);
  }

  @Nullable Instant getInstant(String name) {
    // An unescaped plus in the query was decoded as a space.
    return parameters.findValue(
        name,
        JsonFields.TIME_SYNTAX,
        text ->
            JsonFields.parseTime(
                text.replaceFirst(" (?=\\d\\d:\\d\\d$)(?<=:\\d\\d(\\.\\d{1,9})? )", "+")));
  }

  Paginator createPaginator(boolean ascendingByDefault) {
    return new Paginator(parameters, ascendingByDefault);
  }

  /**
   * Returns the filter that the parameters specify. Accepts each form of {@code event_types} that
   * Svix does: a repeated parameter, with or without brackets, and comma-separated values.
   */
  MessageFilter toMessageFilter() {
    List<String> types =
        parameters.values().keySet().stream()
            .filter(EVENT_TYPES_NAME.asMatchPredicate())
            .flatMap(name -> parameters.getAll(name).stream())
            .flatMap(joinedTypes -> Stream.of(joinedTypes.split(",", -1)))
            .filter(type -> !type.isEmpty())
            .toList();
    return new MessageFilter(
        types,
        parameters.findString("channel"),
        parameters.findString("tag"),
        getInstant("after"),
        getInstant("before"),
        parameters.findValue(
            "status",
            "a number from 0 to 4",
            text -> Parameters.parseInteger(text).flatMap(MessageStatus::ofCode)),
        parameters.findValue(
            "status_code_class",
            STATUS_CLASS_SYNTAX,
            text -> Parameters.parseInteger(text).filter(SendingQuery::isStatusClass)),
        shouldIncludeContent());
  }

  /**
   * Returns whether the caller can parse status 4 (canceled). That is the value of {@code
   * expanded_statuses}, which defaults to true only if the request filters by status 4.
   */
  boolean hasExpandedStatuses() {
    return getBoolean("expanded_statuses", parameters.getFirst("status").equals("4"));
  }

  boolean shouldIncludeContent() {
    return getBoolean("with_content", true);
  }

  static boolean isStatusClass(int code) {
    return code >= 0 && code <= 500 && code % 100 == 0;
  }
}
