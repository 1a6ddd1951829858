package dev.belay.server.console;

import dev.belay.internal.text.LabelTruncator;
import dev.belay.model.EventIdPrefix;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.SearchFilter;
import dev.belay.operations.Operations;
import dev.belay.server.web.PageUrls;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Resolves the text in the search box of the events page to an event, or to a filtered list. */
record QuickSearch(Operations operations) {
  /** The filters in which the text is looked up, most specific first. */
  private static final List<String> EXACT_FILTER_NAMES =
      List.of("provider_event_id", "key", "type", "source", "tenant");

  /** Fewer digits, without {@code evt_}, would match some event's id by chance. */
  private static final int MIN_BARE_ID_DIGITS = 8;

  /** Tries a Belay id, then exact values, then the start of a value. */
  Optional<String> findResultUrl(String rawText) {
    String text = FilterForm.trim(rawText);
    return findByBelayId(text)
        .or(() -> findByExactValue(text))
        .or(() -> text.equals(rawText) ? Optional.empty() : findByExactValue(rawText))
        .or(() -> findByPrefix(FilterForm.findPrefix(text).orElse(text)));
  }

  /** A provider's id may have the format of a Belay id, so the event must exist. */
  private Optional<String> findByBelayId(String text) {
    return FilterForm.parseBelayId(text)
        .filter(id -> !listMatches("event_id", id.toString(), 1).isEmpty())
        .map(PageUrls::forEvent);
  }

  private Optional<String> findByExactValue(String text) {
    for (String name : EXACT_FILTER_NAMES) {
      List<EventSummary> events = listMatches(name, text, 2);
      boolean isWildcard = name.equals("type") && text.contains("*");
      if (!events.isEmpty()) {
        return Optional.of(
            events.size() == 1 && !isWildcard
                ? PageUrls.forEvent(events.getFirst().id())
                : PageUrls.forEvents(name, text));
      }
    }
    return Optional.empty();
  }

  /**
   * Returns a list even for one match, because the list shows that only the start of a value
   * matched.
   */
  private Optional<String> findByPrefix(String prefix) {
    if (prefix.length() > LabelTruncator.MAX_LENGTH) {
      return Optional.empty();
    }
    var valuesByFilterName = new LinkedHashMap<String, String>();
    valuesByFilterName.put("provider_event_id_prefix", prefix);
    valuesByFilterName.put("key_prefix", prefix);
    EventIdPrefix.parse(prefix)
        .filter(id -> prefix.contains("_") || id.digits().length() >= MIN_BARE_ID_DIGITS)
        .ifPresent(id -> valuesByFilterName.put("event_id_prefix", id.toString()));
    valuesByFilterName.put("type", prefix + "*");
    return valuesByFilterName.entrySet().stream()
        .filter(filter -> !listMatches(filter.getKey(), filter.getValue(), 1).isEmpty())
        .findFirst()
        .map(filter -> PageUrls.forEvents(filter.getKey(), filter.getValue()));
  }

  private List<EventSummary> listMatches(String filterName, String value, int limit) {
    SearchFilter filter = SearchFilter.parse(Map.of(filterName, value), Instant.now());
    return operations.searchEvents(filter, PageRequest.first(limit)).data();
  }
}
