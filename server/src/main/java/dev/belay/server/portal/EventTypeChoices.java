package dev.belay.server.portal;

import dev.belay.model.OperationException;
import dev.belay.model.sending.EndpointSettings;
import dev.belay.model.sending.EventType;
import dev.belay.sending.PortalReader;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The event types that a tenant can choose for an endpoint: those in its catalog, plus those that
 * the endpoint subscribes to. If a subscribed hidden type were omitted, saving the form could leave
 * the list empty, which subscribes the endpoint to all types.
 */
public record EventTypeChoices(
    List<String> names, List<String> subscribedNames, Set<String> deprecatedNames) {
  static EventTypeChoices of(PortalReader reader, EndpointSettings settings) {
    List<EventType> catalog = reader.listEventTypes();
    var names = new TreeSet<>(settings.eventTypes());
    catalog.forEach(type -> names.add(type.name()));
    return new EventTypeChoices(
        List.copyOf(names),
        settings.eventTypes(),
        catalog.stream()
            .filter(type -> type.settings().deprecated())
            .map(EventType::name)
            .collect(Collectors.toSet()));
  }

  /** Returns the choices that the endpoint receives. */
  List<String> listSubscribedNames() {
    return subscribedNames.isEmpty() ? names : subscribedNames;
  }

  /**
   * Throws unless all {@code selectedNames} are choices. A hidden type causes the same error as a
   * nonexistent one.
   */
  void requireSelectable(List<String> selectedNames) {
    if (!Set.copyOf(names).containsAll(selectedNames)) {
      throw new OperationException(
          OperationException.Kind.NOT_FOUND, "There is no such event type to choose.");
    }
  }
}
