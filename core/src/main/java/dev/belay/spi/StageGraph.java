package dev.belay.spi;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A graph of which event types may follow which. It is acyclic, so no two stages precede each
 * other.
 *
 * @param successors for each stage, the stages that may directly follow it
 */
public record StageGraph(Map<String, Set<String>> successors) {

  /**
   * Validates the graph. A stage may list itself as a successor, since a repeated stage is always
   * allowed.
   *
   * @throws IllegalArgumentException if there is a cycle; the message names two of its stages
   */
  public StageGraph {
    for (var stage : successors.entrySet()) {
      for (String successor : stage.getValue()) {
        if (!successor.equals(stage.getKey())
            && isReachable(successors, successor, stage.getKey())) {
          throw new IllegalArgumentException(
              "\"%s\" and \"%s\" each come after the other, so neither can be called stale. Remove the cycle, or use version instead."
                  .formatted(stage.getKey(), successor));
        }
      }
    }
  }

  /** Returns a graph in which each of {@code stages} is followed by the next. */
  public static StageGraph ofSequence(List<String> stages) {
    var successors = new LinkedHashMap<String, Set<String>>();
    stages.forEach(stage -> successors.put(stage, new LinkedHashSet<>()));
    for (int i = 1; i < stages.size(); i++) {
      requireNonNull(successors.get(stages.get(i - 1))).add(stages.get(i));
    }
    return new StageGraph(successors);
  }

  /** Returns whether the graph lists {@code type}, as a stage or as a successor. */
  public boolean containsStage(String type) {
    return successors.containsKey(type) || hasPredecessor(type);
  }

  /** Returns whether {@code later} can be reached from {@code earlier} in one or more steps. */
  public boolean precedes(String earlier, String later) {
    return !earlier.equals(later) && isReachable(successors, earlier, later);
  }

  /**
   * Returns whether the listed {@code type} may directly follow {@code stage}, which is null for a
   * new key.
   */
  public boolean allowsTransition(@Nullable String stage, String type) {
    return stage == null
        ? !hasPredecessor(type)
        : stage.equals(type) || successors.getOrDefault(stage, Set.of()).contains(type);
  }

  private boolean hasPredecessor(String type) {
    return successors.entrySet().stream()
        .anyMatch(stage -> !stage.getKey().equals(type) && stage.getValue().contains(type));
  }

  private static boolean isReachable(Map<String, Set<String>> successors, String from, String to) {
    var visitedStages = new HashSet<String>();
    var pendingStages = new ArrayDeque<>(List.of(from));
    while (!pendingStages.isEmpty()) {
      successors.getOrDefault(pendingStages.poll(), Set.of()).stream()
          .filter(visitedStages::add)
          .forEach(pendingStages::add);
    }
    return visitedStages.contains(to);
  }
}
