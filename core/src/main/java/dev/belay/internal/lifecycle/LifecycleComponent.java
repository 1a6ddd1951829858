package dev.belay.internal.lifecycle;

import java.util.List;

/** A component that starts and stops with the engine. Its constructor starts no work. */
public interface LifecycleComponent {
  /** Called at most once, when the engine starts delivery. */
  default void start() {}

  /** Returns the tasks that the engine schedules after {@link #start}. */
  default List<BackgroundTask> createBackgroundTasks() {
    return List.of();
  }

  /** Called once, while the database is still open, even if the component was never started. */
  default void stop() {}
}
