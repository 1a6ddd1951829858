package dev.belay.model.operations;

import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.DeliveryId;
import dev.belay.model.EventIdPrefix;
import dev.belay.model.OperationException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@link SearchFilter#parse}. A time that is written as an age, such as {@code 2h}, is
 * subtracted from {@code now}.
 */
record SearchFilterParser(Map<String, String> valuesByName, Instant now, ZoneId zone) {
  private static final String TIME_SYNTAX =
      "a time such as 2030-01-31 09:00 or 2030-01-31T09:00:00Z, a date with the year first, or an age such as 2h";

  SearchFilter parse() {
    valuesByName.forEach(SearchFilterParser::validateEntry);
    return SearchFilter.builder()
        .source(valuesByName.get("source"))
        .tenant(valuesByName.get("tenant"))
        .type(valuesByName.get("type"))
        .key(valuesByName.get("key"))
        .providerEventId(valuesByName.get("provider_event_id"))
        .since(parseValue("since", text -> parseTime(text, /* isUpperBound= */ false), TIME_SYNTAX))
        .until(parseValue("until", text -> parseTime(text, /* isUpperBound= */ true), TIME_SYNTAX))
        .unrouted(parseValue("unrouted", SearchFilterParser::parseBoolean, "true or false"))
        .conflict(parseValue("conflict", SearchFilterParser::parseBoolean, "true or false"))
        .recovered(parseValue("recovered", SearchFilterParser::parseBoolean, "true or false"))
        .eventId(
            parseValue(
                "event_id",
                SearchFilter::parseEventOrMessageId,
                "an event id, which starts with evt_"))
        .deliveryId(
            parseValue("delivery_id", DeliveryId::parse, "a delivery id, which starts with dlv_"))
        .state(
            parseValue("state", DeliveryState::parse, "one of " + List.of(DeliveryState.values())))
        .destination(valuesByName.get("destination"))
        .outcome(valuesByName.get("outcome"))
        .cause(valuesByName.get("cause"))
        .actionId(
            parseValue("action_id", SearchFilter::parseActionId, "the id of a replay, such as 12"))
        .eventIdPrefix(
            parseValue(
                "event_id_prefix",
                EventIdPrefix::parse,
                "the start of an event id, such as evt_3f9a"))
        .providerEventIdPrefix(valuesByName.get("provider_event_id_prefix"))
        .keyPrefix(valuesByName.get("key_prefix"))
        .contains(valuesByName.get(SearchFilter.CONTAINS))
        .build();
  }

  /** Rejects an empty or overlong {@code value}. The message does not quote it. */
  static void validateLength(String name, @Nullable String value, int maxLength) {
    if (value == null) {
      return;
    }
    rejectEmptyValue(name, value);
    int length = value.codePointCount(0, value.length());
    if (length > maxLength) {
      throw OperationException.invalid(
          "%s has %d characters, but the limit is %d.".formatted(name, length, maxLength));
    }
  }

  private static void validateEntry(String name, String value) {
    if (!SearchFilter.NAMES.contains(name)) {
      throw OperationException.invalid(
          "\"%s\" is not a filter. The filters are %s."
              .formatted(LogSanitizer.sanitize(name, 60), String.join(", ", SearchFilter.NAMES)));
    }
    rejectEmptyValue(name, value);
  }

  private static void rejectEmptyValue(String name, String value) {
    if (value.isEmpty()) {
      throw OperationException.invalid(name + " is empty. Set a value or omit it.");
    }
  }

  private <T> @Nullable T parseValue(
      String name, Function<String, Optional<T>> parser, String expectedSyntax) {
    String text = valuesByName.get(name);
    if (text == null) {
      return null;
    }
    return parser
        .apply(text.strip())
        .orElseThrow(() ->
            OperationException.invalid(
                "%s is \"%s\", but must be %s."
                    .formatted(name, LogSanitizer.sanitize(text, 60), expectedSyntax)));
  }

  private Optional<Instant> parseTime(String text, boolean isUpperBound) {
    return new TimeParser(now, zone, isUpperBound).parse(text);
  }

  private static Optional<Boolean> parseBoolean(String text) {
    return Stream.of(true, false)
        .filter(value -> value.toString().equalsIgnoreCase(text))
        .findFirst();
  }
}
