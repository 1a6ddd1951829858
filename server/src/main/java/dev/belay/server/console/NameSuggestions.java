package dev.belay.server.console;

import dev.belay.internal.config.DefinitionKind;
import dev.belay.internal.definition.DefinitionService;
import dev.belay.model.operations.SearchFilter;
import dev.belay.server.http.AdminJsonMapper;
import dev.belay.server.web.PageRequestContext;
import dev.belay.server.web.PageResponse;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Suggests names for the source and destination fields of a filter form. It makes no query. */
public record NameSuggestions(DefinitionService definitions) {
  static final int MAX_SUGGESTIONS = 50;

  PageResponse serveSuggestions(DefinitionKind kind, PageRequestContext request) {
    return new PageResponse.Raw(
        AdminJsonMapper.toResponse(200, listNames(kind, request.getParameter("text"))));
  }

  /**
   * Returns at most {@link #MAX_SUGGESTIONS} names that contain {@code text}, ignoring case. Those
   * that start with it come first.
   */
  public List<String> listNames(DefinitionKind kind, String text) {
    String lowerCaseText = text.toLowerCase(Locale.ROOT);
    Stream<String> names =
        switch (kind) {
          case SOURCE -> definitions.getConfig().sources().keySet().stream();
          case DESTINATION ->
              Stream.concat(
                  new DefinitionIndex(definitions).listDestinationChoices(List.of()).stream(),
                  Stream.of(SearchFilter.TENANTS));
        };
    return names
        .filter(name -> name.toLowerCase(Locale.ROOT).contains(lowerCaseText))
        .sorted(
            Comparator.comparing(
                    (String name) -> !name.regionMatches(true, 0, text, 0, text.length()))
                .thenComparing(Comparator.naturalOrder()))
        .limit(MAX_SUGGESTIONS)
        .toList();
  }
}
