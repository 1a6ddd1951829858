package dev.belay.bench;

import java.util.List;
import java.util.stream.Stream;

/**
 * A fault that a run can inject. Every fault ends with all nodes running and identically
 * configured.
 */
enum Fault {
  KILL(FaultGroup.CRASHES, CrashFaults::killNode),
  FREEZE(FaultGroup.CRASHES, CrashFaults::freezeNode),
  CUT_CONNECTIONS(FaultGroup.CRASHES, CrashFaults::closeConnections),
  DATABASE_RESTART(FaultGroup.CRASHES, CrashFaults::restartDatabase),
  FULL_DISK(FaultGroup.CRASHES, CrashFaults::rejectWrites),
  FAN_OUT(FaultGroup.SIZES, SizeFaults::fanOutAcrossRestart),
  MAX_BODY(FaultGroup.SIZES, SizeFaults::sendMaxBody),
  BATCHES_AND_GZIP(FaultGroup.SIZES, SizeFaults::sendBatchesAndGzip),
  SPREAD_CHANGE(FaultGroup.CONFIGURATION, ConfigurationFaults::changeSpread),
  RENAME(FaultGroup.CONFIGURATION, ConfigurationFaults::renameDestination),
  REMOVAL(FaultGroup.CONFIGURATION, ConfigurationFaults::removeDestination),
  ORDERED_CHANGE(FaultGroup.CONFIGURATION, ConfigurationFaults::toggleOrdered),
  SECRET_ROTATION(FaultGroup.CONFIGURATION, ConfigurationFaults::rotateSecrets),
  PAUSE(FaultGroup.OPERATIONS, OperationFaults::pauseAndResumeDestinations),
  REPLAY_DEAD(FaultGroup.OPERATIONS, OperationFaults::replayDeadLetters),
  REPLAY_DELIVERED(FaultGroup.OPERATIONS, OperationFaults::replayDuringRetention),
  DISCARD(FaultGroup.OPERATIONS, OperationFaults::discardDeliveryDuringAttempt),
  CANCEL(FaultGroup.OPERATIONS, OperationFaults::cancelReplay),
  CLOCK_STEP(FaultGroup.CLOCK, ClockFaults::stepClock),
  FAILOVER(FaultGroup.FAILOVER, FailoverFault::promoteLaggingStandby);

  private interface Injector {
    void inject(FaultRunDeployment deployment) throws Exception;
  }

  final FaultGroup group;

  // Every injector is a reference to a static method, and so is immutable.
  @SuppressWarnings("ImmutableEnumChecker")
  private final Injector injector;

  Fault(FaultGroup group, Injector injector) {
    this.group = group;
    this.injector = injector;
  }

  /** Returns the faults that can run with {@code databaseEngine} on this machine. */
  static List<Fault> listSupported(BenchmarkEnvironment.DatabaseEngine databaseEngine) {
    return Stream.of(values())
        .filter(fault -> fault.group.findSkipReason(databaseEngine).isEmpty())
        .filter(fault ->
            fault != DATABASE_RESTART
                || databaseEngine == BenchmarkEnvironment.DatabaseEngine.POSTGRES)
        .toList();
  }

  void inject(FaultRunDeployment deployment) throws Exception {
    injector.inject(deployment);
  }
}
