package dev.belay.server.console;

import dev.belay.model.operations.SearchFilter;
import dev.belay.server.http.UrlEncoding;
import dev.belay.server.web.PageRequestContext;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The filters of a list of events or deliveries.
 *
 * @param values the values to search for and to display
 * @param linkValues the values to put in URLs, in which {@code contains} is encrypted
 */
public record ListFilters(Map<String, String> values, Map<String, String> linkValues) {
  static final ListFilters NONE = new ListFilters(Map.of(), Map.of());

  static ListFilters of(PageRequestContext request, Map<String, String> values) {
    return new ListFilters(values, request.encryptSearchText(values));
  }

  /** Throws {@link dev.belay.model.OperationException} if a value is invalid. */
  SearchFilter parse() {
    return SearchFilter.parse(values, Instant.now());
  }

  public boolean isBodySearch() {
    return values.containsKey(SearchFilter.CONTAINS);
  }

  /**
   * Returns the text of each form field. A prefix is shown in the field of its exact filter, with
   * an asterisk, unless that filter is also set.
   */
  public Map<String, String> toFieldValues() {
    var fieldValues = new LinkedHashMap<>(values);
    for (String name : List.of("event_id", "provider_event_id", "key")) {
      if (values.containsKey(name + "_prefix") && !values.containsKey(name)) {
        fieldValues.put(name, fieldValues.remove(name + "_prefix") + "*");
      }
    }
    return fieldValues;
  }

  public String buildUrl(String path) {
    return UrlEncoding.buildUrl(path, linkValues);
  }

  public ListFilters without(List<String> names) {
    var newValues = new LinkedHashMap<>(values);
    var newLinkValues = new LinkedHashMap<>(linkValues);
    names.forEach(newValues::remove);
    names.forEach(newLinkValues::remove);
    return new ListFilters(newValues, newLinkValues);
  }
}
