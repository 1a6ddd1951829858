package dev.belay.server.svix;

import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.server.http.Parameters;
import dev.belay.server.svix.ResponseSchemas.ListOut;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/**
 * Pages through a list as Svix does. An iterator is the id of an item, and selects the items after
 * it. With a leading minus sign, it selects those before it.
 */
final class Paginator {
  private static final int MAX_LIMIT = 250;
  private static final String BACKWARD_PREFIX = "-";

  /** Precedes a forward iterator whose id, an event type's name, starts with a minus sign. */
  private static final String FORWARD_PREFIX = "~";

  private static final Map<String, Boolean> ASCENDING_BY_ORDER =
      Map.of("ascending", true, "descending", false);

  private final PageRequest pageRequest;
  private final boolean isBackward;

  Paginator(Parameters parameters, boolean ascendingByDefault) {
    Boolean ascending =
        parameters.findValue(
            "order",
            "ascending or descending",
            text -> Optional.ofNullable(ASCENDING_BY_ORDER.get(text)));
    String iterator = parameters.findString("iterator");
    isBackward = iterator != null && iterator.startsWith(BACKWARD_PREFIX);
    pageRequest =
        new PageRequest(
            parseLimit(parameters),
            iterator != null && (isBackward || iterator.startsWith(FORWARD_PREFIX))
                ? iterator.substring(1)
                : iterator,
            Objects.requireNonNullElse(ascending, ascendingByDefault) != isBackward);
  }

  static int parseLimit(Parameters parameters) {
    String text = parameters.findString("limit");
    return text == null ? PageRequest.DEFAULT_LIMIT : Parameters.parseLimit(text, MAX_LIMIT);
  }

  /**
   * Both iterators are set even on the last page. {@code done} refers to the request's direction.
   */
  <T> SendingResponse respond(
      Function<PageRequest, Page<T>> loader,
      Function<T, String> idExtractor,
      Function<T, Object> schemaMapper) {
    Page<T> page = loader.apply(pageRequest);
    List<T> items = isBackward ? page.data().reversed() : page.data();
    String lastId = items.isEmpty() ? null : idExtractor.apply(items.getLast());
    return SendingResponse.of(
        200,
        new ListOut(
            items.stream().map(schemaMapper).toList(),
            lastId != null && lastId.startsWith(BACKWARD_PREFIX) ? FORWARD_PREFIX + lastId : lastId,
            items.isEmpty() ? null : BACKWARD_PREFIX + idExtractor.apply(items.getFirst()),
            page.next() == null));
  }
}
