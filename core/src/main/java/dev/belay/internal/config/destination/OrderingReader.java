package dev.belay.internal.config.destination;

import dev.belay.internal.config.yaml.ConfigNode;
import dev.belay.internal.config.yaml.ScalarParser;
import dev.belay.internal.provider.request.ValueLocation;
import dev.belay.spi.OrderingPolicy;
import dev.belay.spi.OrderingPolicy.OnDead;
import dev.belay.spi.OrderingPolicy.OnStale;
import dev.belay.spi.StageGraph;
import dev.belay.spi.VersionSelector;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a destination's {@code ordered} setting. */
public final class OrderingReader {
  public static final List<String> KEYS =
      List.of("version", "stages", "transitions", "wait", "stale", "on-dead");

  private static final int MAX_STAGES = 200;

  private OrderingReader() {}

  static Optional<OrderingPolicy> read(ConfigNode node) {
    if (!node.isPresent()) {
      return Optional.empty();
    }
    if (!node.isMap()) {
      return node.parseAs(ScalarParser::parseBoolean, "true, false, or a map of ordering rules")
          .filter(ordered -> ordered)
          .map(_ -> OrderingPolicy.ofArrivalOrder(OnDead.HOLD));
    }
    node.allowKeys(KEYS);
    ConfigNode stages = node.get("stages");
    ConfigNode transitions = node.get("transitions");
    ConfigNode stale = node.get("stale");
    if (stages.isPresent() && transitions.isPresent()) {
      transitions.reportError(
          "cannot be combined with stages, which is shorthand for it. Keep one.");
    }
    if (stages.isPresent() || transitions.isPresent() || node.get("version").isPresent()) {
      stale.require(
          "Set how to handle an event that the ordering rules find stale: skip, dead or deliver.");
    }
    return Optional.of(
        new OrderingPolicy(
            readVersionSelector(node.get("version")),
            stages.isPresent()
                ? readStages(stages)
                : transitions.isPresent() ? readTransitions(transitions) : null,
            node.get("wait")
                .asDuration(Duration.ZERO, Duration.ofDays(30))
                .orElse(OrderingPolicy.DEFAULT_PREDECESSOR_TIMEOUT),
            stale.asEnum(OnStale.class).orElse(OnStale.DELIVER),
            node.get("on-dead").asEnum(OnDead.class).orElse(OnDead.HOLD)));
  }

  private static @Nullable VersionSelector readVersionSelector(ConfigNode node) {
    if (node.isPresent() && node.asList().isEmpty()) {
      node.reportError("is empty. Set a selector, such as /sequence, or remove it.");
    }
    List<String> locations =
        node.mapItems(
            item -> item.parseWithPrefixedError(ValueLocation::parse).map(ValueLocation::toString));
    return locations.isEmpty() ? null : new VersionSelector(locations);
  }

  private static @Nullable StageGraph readStages(ConfigNode node) {
    List<String> stages = node.mapItems(ConfigNode::asEventType);
    if (node.asList().size() < 2) {
      node.reportError(
          "must list two event types or more, in order, such as [order.created, order.paid].");
    }
    return buildStageGraph(node, stages, () -> StageGraph.ofSequence(stages));
  }

  private static @Nullable StageGraph readTransitions(ConfigNode node) {
    var successorsByType = new LinkedHashMap<String, Set<String>>();
    node.asMap()
        .forEach((type, successorsNode) ->
            successorsByType.put(
                type, new LinkedHashSet<>(successorsNode.mapItems(ConfigNode::asEventType))));
    if (successorsByType.isEmpty()) {
      node.reportError(
          "must map each event type to the types that may follow it, such as {order.created: [order.paid]}.");
    }
    var types = new HashSet<>(successorsByType.keySet());
    successorsByType.values().forEach(types::addAll);
    return buildStageGraph(node, types, () -> new StageGraph(successorsByType));
  }

  private static @Nullable StageGraph buildStageGraph(
      ConfigNode node, Collection<String> types, Supplier<StageGraph> graphFactory) {
    if (types.size() > MAX_STAGES) {
      node.reportError("names %d types, and the limit is %d.".formatted(types.size(), MAX_STAGES));
      return null;
    }
    if (types.stream().anyMatch(type -> type.contains("*"))) {
      node.reportError("takes exact event types, not patterns with *.");
    }
    try {
      return graphFactory.get();
    } catch (IllegalArgumentException exception) {
      node.reportError("has a cycle: " + exception.getMessage());
      return null;
    }
  }
}
