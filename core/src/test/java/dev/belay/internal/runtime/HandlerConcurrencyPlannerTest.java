package dev.belay.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HandlerConcurrencyPlannerTest {
  @SafeVarargs
  private static List<Object> planConcurrency(int poolSize, Map<String, Object>... options) {
    var handlers = new ArrayList<Map<String, Object>>();
    for (Map<String, Object> handlerOptions : options) {
      handlers.add(new HashMap<>(handlerOptions));
    }
    try (var pool = new HikariDataSource()) {
      pool.setMaximumPoolSize(poolSize);
      HandlerConcurrencyPlanner.assignDefaultConcurrency(pool, handlers);
    }
    return handlers.stream().map(handler -> handler.get("concurrency")).toList();
  }

  @Test
  void handlersShareHalfOfUnreservedConnections() {
    assertThat(planConcurrency(10, Map.of())).containsExactly(4);
    assertThat(planConcurrency(10, Map.of(), Map.of())).containsExactly(2, 2);
    assertThat(planConcurrency(10, Map.of("spread", 4))).containsExactly(1);
    assertThat(planConcurrency(100, Map.of())).containsExactly(8);
  }

  @Test
  void explicitConcurrencyIsPreserved() {
    assertThat(planConcurrency(10, Map.of("concurrency", 3), Map.of())).containsExactly(3, 2);
  }

  @Test
  void poolBelowMinimumSizeIsRejected() {
    assertThatThrownBy(() -> planConcurrency(2)).hasMessageContaining("needs 5 or more");
  }
}
