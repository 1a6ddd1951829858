package dev.belay.internal.operations;

import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.delivery.UptimeRepository;
import dev.belay.model.PageRequest;
import dev.belay.model.QueueId;
import dev.belay.model.operations.EventDetails;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.SearchFilter;
import dev.belay.spi.Destination;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Detects a configuration change that renames an ordered destination. Such a change breaks
 * ordering: deliveries under the old name would be held, while later events with the same ordering
 * keys were sent under the new name.
 */
public final class DestinationRenameCheck {
  private DestinationRenameCheck() {}

  /** Returns a message, with the steps to follow, for each ordered destination that is replaced. */
  public static List<String> findErrors(
      Map<String, SourceDefinition> oldSources,
      Map<String, Destination> oldDestinations,
      Map<String, SourceDefinition> newSources,
      Map<String, Destination> newDestinations) {
    var errors = new ArrayList<String>();
    for (Destination oldDestination : oldDestinations.values()) {
      if (oldDestination.ordering() != null
          && Destination.findForQueue(newDestinations, oldDestination.name()) == null) {
        Set<String> sourceNames = findSourceNames(oldSources, oldDestination);
        Optional<Destination> replacement =
            newDestinations.values().stream()
                .filter(candidate ->
                    findSourceNames(newSources, candidate).stream()
                        .anyMatch(source ->
                            !findSourceNames(oldSources, candidate).contains(source)
                                && (sourceNames.contains(source)
                                    || (!sourceNames.isEmpty()
                                        && candidate.target().equals(oldDestination.target())))))
                .findFirst();
        replacement.ifPresent(newDestination ->
            errors.add(
                describeRenameSteps(
                    oldDestination.getConfiguredName(), newDestination.getConfiguredName())));
      }
    }
    return errors.stream().distinct().toList();
  }

  /**
   * Like {@link #findErrors}, for use at startup, when the previous configuration is unknown. Looks
   * for a destination that was served until the last shutdown, is no longer configured, and still
   * has ordered deliveries. Reports no error for it if a configured destination has been served
   * more recently. Blocks.
   *
   * @param isShared whether other applications may keep their sources in the same database
   */
  public static List<String> findErrorsAtStartup(
      EventStore store,
      boolean isShared,
      Map<String, SourceDefinition> sources,
      Map<String, Destination> destinations) {
    Map<String, Long> lastServedMillisByDestination =
        new TreeMap<>(new UptimeRepository(store.getContext()).readLastServedTimes());
    if (lastServedMillisByDestination.isEmpty()) {
      // Storage format 6 recorded no uptime.
      store
          .getSearchRepository()
          .listDestinationsWithWaitingDeliveries()
          .forEach(queueName ->
              lastServedMillisByDestination.put(new QueueId(queueName).getDestinationName(), 0L));
    }
    Set<String> names =
        destinations.values().stream()
            .map(Destination::getConfiguredName)
            .collect(Collectors.toSet());
    long lastServedMillis =
        names.stream()
            .mapToLong(name -> lastServedMillisByDestination.getOrDefault(name, 0L))
            .max()
            .orElse(0);
    var errors = new ArrayList<String>();
    lastServedMillisByDestination.forEach((oldName, servedMillis) -> {
      if (servedMillis >= lastServedMillis && !names.contains(oldName)) {
        findReplacement(store, isShared, oldName, sources, destinations)
            .ifPresent(newDestination ->
                errors.add(
                    describeRenameStepsAtStartup(oldName, newDestination.getConfiguredName())));
      }
    });
    return errors;
  }

  /**
   * Returns an ordered destination that would receive later events with the ordering keys that are
   * waiting under {@code oldName}.
   */
  private static Optional<Destination> findReplacement(
      EventStore store,
      boolean isShared,
      String oldName,
      Map<String, SourceDefinition> sources,
      Map<String, Destination> destinations) {
    EventSummary waitingEvent =
        store
            .getSearchRepository()
            .findAnyEventInKeyQueue(oldName)
            .flatMap(id -> store.getSearchRepository().findEventDetails(id, Set.of()))
            .map(EventDetails::event)
            .orElse(null);
    if (waitingEvent == null) {
      return Optional.empty();
    }
    // If the source is gone too, a destination that has any delivery was in use for other sources.
    long minSeq = sources.containsKey(waitingEvent.source()) ? waitingEvent.id().seq() : 0;
    return destinations.values().stream()
        .filter(candidate -> candidate.ordering() != null)
        .filter(candidate -> wouldRouteTo(waitingEvent, candidate, sources, isShared))
        .filter(candidate -> !hasDeliverySinceSeq(store, minSeq, candidate))
        .findFirst();
  }

  private static boolean wouldRouteTo(
      EventSummary event,
      Destination candidate,
      Map<String, SourceDefinition> sources,
      boolean isShared) {
    Set<String> sourceNames = findSourceNames(sources, candidate);
    // A source that is no longer configured may have been renamed too.
    boolean receivesSource =
        sources.containsKey(event.source())
            ? sourceNames.contains(event.source())
            : !isShared && !sourceNames.isEmpty();
    return receivesSource && candidate.types().accepts(event.type());
  }

  /**
   * Returns whether {@code candidate} has a delivery of an event whose sequence number is at least
   * {@code minSeq}.
   */
  private static boolean hasDeliverySinceSeq(EventStore store, long minSeq, Destination candidate) {
    SearchFilter filter = SearchFilter.builder().destination(candidate.getConfiguredName()).build();
    return store
        .getSearchRepository()
        .searchDeliveries(filter, Set.of(), PageRequest.first(1))
        .data()
        .stream()
        .anyMatch(newestDelivery -> newestDelivery.eventId().seq() >= minSeq);
  }

  private static Set<String> findSourceNames(
      Map<String, SourceDefinition> sources, Destination destination) {
    return sources.values().stream()
        .filter(source -> source.destinationNames().contains(destination.getConfiguredName()))
        .map(SourceDefinition::name)
        .collect(Collectors.toSet());
  }

  private static String describeRenameStepsAtStartup(String oldName, String newName) {
    return describeRenameSteps(oldName, newName)
        + " %s has open deliveries, so put it back first. If they are not needed, run \"belay discard\" for them, and then remove it."
            .formatted(oldName);
  }

  private static String describeRenameSteps(String oldName, String newName) {
    return """
    destinations.%1$s is ordered, and replacing it by %2$s in one change would reorder its events. \
    Instead: (1) add %2$s beside %1$s, in no source's "to"; (2) run "belay pause %2$s"; \
    (3) replace %1$s by %2$s in each "to"; (4) when "belay status" shows nothing pending, held or dead for %1$s, \
    remove it and run "belay resume %2$s".\
    """
        .formatted(oldName, newName);
  }
}
