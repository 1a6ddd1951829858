package dev.belay.internal.operations;

import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.model.QueueId;
import dev.belay.spi.Destination;
import dev.belay.spi.OrderingPolicy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The sources and destinations of the running configuration, and the destinations of other nodes.
 */
public record RoutingSnapshot(
    Map<String, SourceDefinition> sources,
    Map<String, Destination> destinations,
    Set<String> remoteQueueNames) {

  /**
   * Returns all queues of a destination. {@code name} is the name of the destination or of one of
   * its partitions.
   */
  public List<String> listQueues(String name) {
    String destination = new QueueId(name).getDestinationName();
    return Stream.concat(destinations.keySet().stream(), remoteQueueNames.stream())
        .filter(queueName ->
            new QueueId(queueName).getDestinationName().equals(destination)
                && !queueName.startsWith("("))
        .distinct()
        .toList();
  }

  /** Returns the queues of the destinations that only other nodes have, sorted by name. */
  List<String> listRemoteOnlyQueues() {
    return remoteQueueNames.stream()
        .filter(queueName -> !queueName.startsWith("(") && !new QueueId(queueName).isEndpoint())
        .filter(queueName -> findDestination(queueName) == null)
        .sorted()
        .toList();
  }

  public boolean isKnownQueue(String queueName) {
    return new QueueId(queueName).isEndpoint()
        || findDestination(queueName) != null
        || !listQueues(queueName).isEmpty();
  }

  @Nullable Destination findDestination(String queueName) {
    return Destination.findForQueue(destinations, queueName);
  }

  /**
   * Returns whether the destination of {@code queueName} is ordered. Also returns true if it is not
   * configured on this node, because preserving order is harmless.
   */
  boolean mayBeOrdered(String queueName) {
    Destination destination = findDestination(queueName);
    return destination == null || destination.ordering() != null;
  }

  /**
   * Returns the ordering policy of {@code queueName} if that policy has staleness rules, or else
   * null.
   */
  @Nullable OrderingPolicy findStalenessPolicy(String queueName) {
    Destination destination = findDestination(queueName);
    OrderingPolicy ordering = destination == null ? null : destination.ordering();
    return ordering != null && ordering.hasStalenessRules() ? ordering : null;
  }
}
