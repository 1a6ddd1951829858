package dev.belay.server.admin;

import dev.belay.internal.text.LogSanitizer;
import dev.belay.model.OperationException;
import dev.belay.model.PageRequest;
import dev.belay.model.operations.SearchFilter;
import dev.belay.server.http.ApiRequest;
import dev.belay.server.http.Parameters;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The query string of a list request. An unknown or repeated parameter is rejected, never ignored.
 */
record ListQuery(Map<String, String> filters, PageRequest pageRequest) {
  static ListQuery of(ApiRequest request) {
    return of(request, PageRequest.DEFAULT_LIMIT);
  }

  static ListQuery of(ApiRequest request, int defaultLimit) {
    Parameters parameters = request.parseQuery();
    var filters = new LinkedHashMap<String, String>();
    parameters
        .values()
        .forEach((name, values) -> {
          if (values.size() > 1) {
            throw OperationException.invalid(
                LogSanitizer.sanitize(name, 60) + " appears more than once. Pass one value.");
          }
          filters.put(name, values.getFirst());
        });
    filters.remove("cursor");
    String limitText = filters.remove("limit");
    int limit =
        limitText == null ? defaultLimit : Parameters.parseLimit(limitText, PageRequest.MAX_LIMIT);
    return new ListQuery(filters, PageRequest.of(limit, parameters.findString("cursor")));
  }

  SearchFilter toSearchFilter() {
    return SearchFilter.parse(filters, Instant.now());
  }

  /**
   * Returns this query, or throws {@link OperationException} if it has a filter that is not in
   * {@code allowedNames}.
   */
  ListQuery rejectFiltersExcept(String... allowedNames) {
    for (String name : filters.keySet()) {
      if (!List.of(allowedNames).contains(name)) {
        throw OperationException.invalid(
            "\"%s\" is not a filter of this list.".formatted(LogSanitizer.sanitize(name, 60)));
      }
    }
    return this;
  }
}
