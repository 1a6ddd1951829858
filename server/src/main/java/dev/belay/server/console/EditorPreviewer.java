package dev.belay.server.console;

import dev.belay.internal.ingest.event.StoredCredentialRedactor;
import dev.belay.internal.preview.DestinationPreviewer;
import dev.belay.internal.preview.Preview;
import dev.belay.internal.preview.PreviewDraft;
import dev.belay.internal.store.operations.SearchRepository;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.PageRequest;
import dev.belay.model.Payload;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.SearchFilter;
import dev.belay.operations.Operations;
import dev.belay.server.web.HighlightedBody;
import dev.belay.spi.Destination;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the editor's draft on stored events. The script runs only on the selected event, so that an
 * endless loop reaches its time limit only once.
 */
record EditorPreviewer(
    DestinationPreviewer previewer,
    Operations operations,
    SearchRepository eventRepository,
    StoredCredentialRedactor credentialRedactor) {
  static final int RECENT_EVENT_COUNT = 10;

  /** The filter runs on a larger event only when it is selected. */
  private static final int MAX_UNSELECTED_BYTES = 1 << 20;

  /**
   * Returns the events of the destination's latest deliveries. If it has none, returns the latest
   * events of {@code sourceNames}, or else of any source.
   */
  List<EventId> listRecentEvents(String destinationName, List<String> sourceNames) {
    List<EventId> ids =
        operations
            .searchDeliveries(
                SearchFilter.builder().destination(destinationName).build(),
                PageRequest.first(RECENT_EVENT_COUNT))
            .data()
            .stream()
            .map(DeliverySummary::eventId)
            .toList();
    if (ids.isEmpty()) {
      ids =
          listLatestEvents(
              sourceNames.stream()
                  .limit(RECENT_EVENT_COUNT)
                  .map(name -> SearchFilter.builder().source(name).build()));
    }
    return ids.isEmpty() ? listLatestEvents(Stream.of(SearchFilter.ANY)) : ids;
  }

  /** {@code selectedIdText} is null to select the first of {@code recentIds}. */
  EditorResults previewDraft(
      Destination destination,
      PreviewDraft draft,
      List<EventId> recentIds,
      @Nullable String selectedIdText) {
    var summaries =
        new ArrayList<>(
            recentIds.stream().distinct().flatMap(id -> findSummary(id).stream()).toList());
    EventSummary selected =
        (selectedIdText == null
                ? summaries.stream().findFirst()
                : SearchFilter.parseEventOrMessageId(selectedIdText).flatMap(this::findSummary))
            .orElse(null);
    EventId selectedId = selected == null ? null : selected.id();
    if (selected != null && !recentIds.contains(selected.id())) {
      summaries.addFirst(selected);
    }
    var filterDraft = new PreviewDraft(draft.filter(), Map.of());
    List<EditorResults.Row> rows =
        summaries.stream()
            .map(event ->
                new EditorResults.Row(
                    event,
                    event.size() > MAX_UNSELECTED_BYTES && !event.id().equals(selectedId)
                        ? null
                        : previewStoredEvent(destination, filterDraft, event.id()).orElse(null)))
            .toList();
    return Optional.ofNullable(selectedId)
        .flatMap(id -> previewStoredEvent(destination, draft, id))
        .map(preview -> new EditorResults(rows, selectedId, preview, false))
        .orElseGet(() ->
            new EditorResults(
                rows, null, compileDraft(destination, draft), selectedIdText != null));
  }

  Optional<HighlightedBody> findBody(EventId id) {
    return operations.findBodyPrefix(id, HighlightedBody.MAX_BYTES).map(HighlightedBody::of);
  }

  private Optional<Preview> previewStoredEvent(
      Destination destination, PreviewDraft draft, EventId id) {
    return eventRepository
        .findEvent(id)
        .map(credentialRedactor::redactEvent)
        .map(event -> previewer.previewEvent(destination, draft, event, id));
  }

  /** Returns a preview of an empty event, which has the draft's errors. */
  private Preview compileDraft(Destination destination, PreviewDraft draft) {
    Event event =
        previewer.createEvent("(preview)", new Payload("POST", null, Headers.NONE, new byte[0]));
    return previewer.previewEvent(destination, draft, event, null);
  }

  private Optional<EventSummary> findSummary(EventId id) {
    return operations.searchEvents(SearchFilter.ofEvent(id), PageRequest.first(1)).data().stream()
        .findFirst();
  }

  private List<EventId> listLatestEvents(Stream<SearchFilter> filters) {
    return filters
        .flatMap(filter ->
            operations.searchEvents(filter, PageRequest.first(RECENT_EVENT_COUNT)).data().stream())
        .filter(event -> event.tenant() == null)
        .sorted(Comparator.comparing(EventSummary::receivedAt).reversed())
        .limit(RECENT_EVENT_COUNT)
        .map(EventSummary::id)
        .toList();
  }
}
