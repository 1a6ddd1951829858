package dev.belay.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.dispatch.RandomChangeScenario.Dimension;
import dev.belay.internal.store.DatabaseSnapshot;
import dev.belay.internal.store.FaultInjectingDatabase;
import dev.belay.testing.InMemoryDatabase;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs seeded random scenarios. Repeat one with {@code -Dseed=N}, or set their number with {@code
 * -Dscenarios=N}.
 */
class SimulationTest {
  private final FaultInjectingDatabase database =
      new FaultInjectingDatabase(new InMemoryDatabase());
  private final DatabaseSnapshot emptySnapshot = new DatabaseSnapshot(database, "empty");
  private final DatabaseSnapshot standbySnapshot = new DatabaseSnapshot(database, "standby");

  @AfterEach
  void closeDatabase() {
    database.close();
  }

  @Test
  void guaranteesHoldUnderRandomFailuresDuplicatesAndRestarts() {
    assertThat(findFailure(selectSeeds(1_000), this::runCrashScenario)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(Dimension.class)
  void guaranteesHoldInEachDimension(Dimension dimension) {
    assertThat(findFailure(selectSeeds(100), seed -> runChangeScenario(seed, dimension))).isEmpty();
  }

  @Test
  void guaranteesHoldInAllDimensionsTogether() {
    assertThat(findFailure(selectSeeds(200), seed -> runChangeScenario(seed, Dimension.values())))
        .isEmpty();
  }

  @Test
  void simulationDetectsInjectedOrderingViolation() {
    database.execute(
        """
        CREATE TRIGGER break_key_order AFTER INSERT ON open_deliveries WHEN new.version = '2'
        BEGIN UPDATE open_deliveries SET order_key = NULL WHERE id = new.id; END
        """);
    assertThat(findFailure(LongStream.range(0, 100), this::runCrashScenario))
        .get()
        .asString()
        .matches("seed \\d+: order: .*");
  }

  private void runCrashScenario(long seed) {
    var scenario = new RandomScenario(seed, database);
    scenario.run();
    new InvariantChecker(scenario).checkAll();
  }

  private void runChangeScenario(long seed, Dimension... dimensions) {
    List<String> violations =
        new RandomChangeScenario(seed, List.of(dimensions), database, standbySnapshot).run();
    if (!violations.isEmpty()) {
      throw new AssertionError(violations.getFirst());
    }
  }

  private static LongStream selectSeeds(long defaultCount) {
    Long seed = Long.getLong("seed");
    return seed == null
        ? LongStream.range(0, Long.getLong("scenarios", defaultCount))
        : LongStream.of(seed);
  }

  private Optional<String> findFailure(LongStream seeds, LongConsumer scenarioRunner) {
    for (long seed : seeds.toArray()) {
      emptySnapshot.restore();
      try {
        scenarioRunner.accept(seed);
      } catch (AssertionError violation) {
        return Optional.of("seed " + seed + ": " + violation.getMessage());
      } catch (RuntimeException exception) {
        throw new AssertionError("seed " + seed, exception);
      }
    }
    return Optional.empty();
  }
}
