package dev.belay.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@EnabledOnOs(OS.LINUX)
class FaultRunIT {
  @ParameterizedTest
  @EnumSource(BenchmarkEnvironment.DatabaseEngine.class)
  void guaranteesHoldUnderEverySupportedFault(BenchmarkEnvironment.DatabaseEngine databaseEngine)
      throws Exception {
    assertThat(
            new FaultRun(databaseEngine, 20_000, Fault.listSupported(databaseEngine), 1)
                .run(_ -> {}))
        .isEmpty();
    // Marks the test as skipped if the clock faults could not run.
    assumeTrue(
        ClockFaults.findLibfaketime().isPresent(),
        "clock steps need libfaketime; the other faults passed");
  }

  @Test
  void auditDetectsLossWhenGatewayRespondsBeforeCommit() throws Exception {
    String javaPath = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    List<String> command =
        List.of(
            javaPath,
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            AckBeforeCommitGateway.class.getName());
    assertThat(
            new FaultRun(BenchmarkEnvironment.DatabaseEngine.SQLITE, 3_000, List.of(Fault.KILL), 1)
                .run(environment -> environment.command = command))
        .contains("lost");
  }
}
