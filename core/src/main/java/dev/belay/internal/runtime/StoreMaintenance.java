package dev.belay.internal.runtime;

import dev.belay.internal.lifecycle.BackgroundTask;
import dev.belay.internal.lifecycle.LifecycleComponent;
import dev.belay.internal.store.EventStore;
import java.util.List;

/** Runs {@link EventStore#runMaintenance} a few times per second. */
record StoreMaintenance(EventStore store) implements LifecycleComponent {
  private static final long INTERVAL_MILLIS = 250;

  @Override
  public List<BackgroundTask> createBackgroundTasks() {
    return List.of(BackgroundTask.onEveryNode("store-maintenance", 0, this::runMaintenance));
  }

  private long runMaintenance() {
    store.runMaintenance();
    return INTERVAL_MILLIS;
  }
}
