package dev.belay.sending;

import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.EventType;
import dev.belay.model.sending.EventTypeSettings;
import dev.belay.model.sending.UpsertResult;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Manages the event types that endpoints can subscribe to. Thread-safe, and every method blocks. An
 * invalid name or setting causes an {@link OperationException} of kind {@code INVALID}.
 */
public interface EventTypeService {
  /**
   * Returns an event type, even an archived one.
   *
   * @throws OperationException of kind {@code NOT_FOUND} if there is none
   */
  EventType getEventType(String name);

  /** Lists event types, sorted by name. */
  Page<EventType> listEventTypes(PageRequest pageRequest, boolean includeArchived);

  /**
   * Creates an event type, replacing an archived type of the same name.
   *
   * @throws OperationException of kind {@code CONFLICT} if a type that is not archived has this
   *     name
   */
  EventType createEventType(String name, EventTypeSettings settings);

  /** Creates an event type, or replaces its settings. */
  UpsertResult<EventType> upsertEventType(String name, EventTypeSettings settings);

  /**
   * Updates an event type. {@code updater} runs on the calling thread, and again if the type
   * changes concurrently.
   *
   * @throws OperationException of kind {@code NOT_FOUND} if there is no such type
   */
  EventType updateEventType(String name, UnaryOperator<EventTypeSettings> updater);

  /**
   * Creates or updates an event type for each of the {@code webhooks} of an OpenAPI document, and
   * returns the settings of those and of the types that it archives, by name. A stored type keeps
   * the settings that the document omits, and all schemas but its newest. Nothing changes if any of
   * them is invalid.
   *
   * @param document JSON or YAML
   * @param archivesOthers whether to archive the types that the document lacks
   * @param isDryRun whether to return the result without storing it
   */
  Map<String, EventTypeSettings> importOpenApi(
      String document, boolean archivesOthers, boolean isDryRun);

  /**
   * Deletes an event type. Endpoints that subscribe to it stay subscribed.
   *
   * @throws OperationException of kind {@code NOT_FOUND} if there is no such type
   */
  void deleteEventType(String name);
}
