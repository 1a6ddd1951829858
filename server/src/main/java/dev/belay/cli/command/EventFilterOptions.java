package dev.belay.cli.command;

import dev.belay.cli.client.CommandException;
import dev.belay.model.operations.SearchFilter;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that filter events. Their values are parsed by the server. */
class EventFilterOptions {
  private final Map<String, String> valuesByName = new LinkedHashMap<>();

  /**
   * Returns a mutable copy of the options that were set, keyed by the admin API's parameter names.
   */
  final Map<String, String> toMap() {
    // A query omits an empty value, so the server could not reject it.
    valuesByName.forEach((name, value) -> {
      if (value.isEmpty() && (name.equals(SearchFilter.CONTAINS) || name.endsWith("_prefix"))) {
        throw CommandException.ofUsageError(
            "--%s is empty. Set a value or omit it.".formatted(name.replace('_', '-')));
      }
    });
    return new LinkedHashMap<>(valuesByName);
  }

  /**
   * Sets the filter {@code name}, unless {@code value} is null. Picocli calls each setter with null
   * to reset its option.
   */
  final void putFilter(String name, @Nullable Object value) {
    if (value != null) {
      valuesByName.put(name, value.toString());
    }
  }

  @Option(names = "--source", paramLabel = "NAME", description = "Filter by source.")
  void setSource(String value) {
    putFilter("source", value);
  }

  @Option(names = "--tenant", paramLabel = "NAME", description = "Filter by tenant id or uid.")
  void setTenant(String value) {
    putFilter("tenant", value);
  }

  @Option(
      names = "--type",
      paramLabel = "TYPE",
      description = "Filter by event type, in which * matches any text.")
  void setType(String value) {
    putFilter("type", value);
  }

  @Option(names = "--key", paramLabel = "KEY", description = "Filter by ordering key.")
  void setKey(String value) {
    putFilter("key", value);
  }

  @Option(
      names = "--provider-event-id",
      paramLabel = "ID",
      description = "Filter by the provider's event id.")
  void setProviderEventId(String value) {
    putFilter("provider_event_id", value);
  }

  @Option(
      names = "--event-id-prefix",
      paramLabel = "TEXT",
      description = "Filter by the start of the event id.")
  void setEventIdPrefix(String value) {
    putFilter("event_id_prefix", value);
  }

  @Option(
      names = "--provider-event-id-prefix",
      paramLabel = "TEXT",
      description = "Filter by the start of the provider's event id.")
  void setProviderEventIdPrefix(String value) {
    putFilter("provider_event_id_prefix", value);
  }

  @Option(
      names = "--key-prefix",
      paramLabel = "TEXT",
      description = "Filter by the start of the ordering key.")
  void setKeyPrefix(String value) {
    putFilter("key_prefix", value);
  }

  @Option(
      names = "--contains",
      paramLabel = "TEXT",
      description = "Filter by text in the body, ignoring case and escapes.")
  void setContains(String value) {
    putFilter(SearchFilter.CONTAINS, value);
  }

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description =
          "Received since a time (\"2030-01-31 09:00\"), a date or an age (2h). In UTC, unless a zone follows.")
  void setSince(String value) {
    putFilter("since", value);
  }

  @Option(
      names = "--until",
      paramLabel = "TIME",
      description = "Received up to and including this time, date or age.")
  void setUntil(String value) {
    putFilter("until", value);
  }

  @Option(names = "--unrouted", description = "Only events that matched no destination.")
  void setUnrouted(Boolean value) {
    putFilter("unrouted", value);
  }

  @Option(
      names = "--conflict",
      description = "Only events with an earlier event's provider id but a different body.")
  void setConflict(Boolean value) {
    putFilter("conflict", value);
  }

  @Option(
      names = "--recovered",
      description = "Only events that reconciliation recovered after their webhook did not arrive.")
  void setRecovered(Boolean value) {
    putFilter("recovered", value);
  }
}
