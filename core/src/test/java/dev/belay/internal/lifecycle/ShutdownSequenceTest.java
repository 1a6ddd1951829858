package dev.belay.internal.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ShutdownSequenceTest {
  private final ShutdownSequence shutdown = new ShutdownSequence();
  private final List<String> closedNames = new ArrayList<>();

  private void addFailingAction(String name) {
    shutdown.add(() -> {
      closedNames.add(name);
      throw new IllegalStateException(name);
    });
  }

  @Test
  void everyActionRunsOnceInReverseOrderDespiteFailures() {
    shutdown.add(() -> closedNames.add("pool"));
    addFailingAction("database");
    addFailingAction("dispatcher");

    assertThatThrownBy(shutdown::close)
        .hasMessage("dispatcher")
        .hasSuppressedException(new IllegalStateException("database"));
    shutdown.close();

    assertThat(closedNames).containsExactly("dispatcher", "database", "pool");
  }

  @Test
  void closeOnFailureRunsActionsOnlyIfStartupThrows() {
    addFailingAction("database");
    assertThat(shutdown.closeOnFailure(() -> "started")).isEqualTo("started");
    assertThat(closedNames).isEmpty();

    assertThatThrownBy(() ->
            shutdown.closeOnFailure(() -> {
              throw new NoClassDefFoundError("startup");
            }))
        .hasMessage("startup")
        .hasSuppressedException(new IllegalStateException("database"));
  }
}
