package dev.belay.internal.lifecycle;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;

/** Runs shutdown actions in reverse order of their registration. Thread-safe. */
public final class ShutdownSequence implements AutoCloseable {
  /** A shutdown action that throws no checked exception. */
  @FunctionalInterface
  public interface Action extends AutoCloseable {
    @Override
    void close();
  }

  private final Deque<Action> actions = new ArrayDeque<>();

  public synchronized void add(Action action) {
    actions.push(action);
  }

  /** Returns the result of {@code startup}. If it throws, runs the actions before rethrowing. */
  public <T> T closeOnFailure(Supplier<T> startup) {
    try {
      return startup.get();
    } catch (Throwable failure) {
      try (var _ = this) {
        throw failure;
      }
    }
  }

  /**
   * Runs each action once, even if an earlier one fails. Throws the first failure, with the others
   * suppressed.
   */
  @Override
  public synchronized void close() {
    Action action = actions.poll();
    if (action != null) {
      try (var _ = this) {
        action.close();
      }
    }
  }
}
