package dev.belay.bench;

import dev.belay.testing.RestartablePostgres;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Promotes an asynchronous standby that lacks the last commits, while attempts for the events in
 * those commits are in flight.
 */
final class FailoverFault {
  private FailoverFault() {}

  static void promoteLaggingStandby(FaultRunDeployment deployment) throws Exception {
    BenchmarkEnvironment environment = deployment.environment;
    RestartablePostgres primary = environment.getPostgres();
    int port =
        deployment.databasePorts.get(1 - deployment.databasePorts.indexOf(primary.getPort()));
    var standby =
        new RestartablePostgres(
            environment.directory.resolve("postgres-" + System.nanoTime()), port, primary);
    try {
      List<DeliveryAuditLog> auditLogs =
          List.of(deployment.appAuditLog, deployment.orders.getFirstAuditLog());
      deployment.waitUntilOrdersDrained();
      auditLogs.forEach(DeliveryAuditLog::beginReplicationLag);
      stopReplication(deployment, primary, standby);
      sendUnreplicatedEvents(deployment);
      long lastSequence = readLastSequence(primary);
      deployment.appAuditLog.holdResponses();
      // Open requests get their responses first, so that each acknowledgement is attributed to the
      // correct primary.
      deployment.runWithoutRequests(() -> {
        primary.stop();
        standby.queryFirstColumn("SELECT pg_promote()");
        environment.postgres = standby;
        for (DeliveryAuditLog auditLog : auditLogs) {
          Object ids = auditLog.listIdsAcknowledgedDuringLag().toArray(String[]::new);
          auditLog.endReplicationLag(
              Set.copyOf(
                  standby.queryFirstColumn(
                      "SELECT provider_event_id FROM belay.events WHERE provider_event_id = ANY (?)",
                      ids)));
        }
      });
      // New events reuse the sequence numbers of the attempts that are still in flight.
      do {
        deployment.orders.sendEvents(deployment.orders.keyCount);
      } while (readLastSequence(standby) < lastSequence);
      deployment.orders.getFirstAuditLog().setResponder(FaultRunDeployment.FLAKY_RESPONDER);
      auditLogs.forEach(DeliveryAuditLog::releaseResponses);
      BenchmarkEnvironment.deleteDirectory(primary.getDirectory());
    } finally {
      if (!standby.equals(environment.postgres)) {
        standby.stop();
      }
    }
  }

  /** Returns once the standby has every commit from before the call, and receives no more. */
  private static void stopReplication(
      FaultRunDeployment deployment, RestartablePostgres primary, RestartablePostgres standby)
      throws SQLException {
    String walPosition = primary.queryFirstColumn("SELECT pg_current_wal_flush_lsn()").getFirst();
    deployment.waitUntil(
        "the standby reaches " + walPosition,
        () ->
            standby
                    .queryFirstColumn(
                        "SELECT 1 WHERE pg_last_wal_receive_lsn() >= ?::pg_lsn", walPosition)
                    .size()
                == 1);
    standby.setParameter("primary_conninfo", "");
    deployment.waitUntil(
        "replication stops",
        () -> standby.queryFirstColumn("SELECT pid FROM pg_stat_wal_receiver").isEmpty());
  }

  private static long readLastSequence(RestartablePostgres database) throws SQLException {
    return Long.parseLong(
        database.queryFirstColumn("SELECT last_value FROM belay.event_seq").getFirst());
  }

  /** Sends one event per key, and returns when an attempt for each is in flight. */
  private static void sendUnreplicatedEvents(FaultRunDeployment deployment) throws Exception {
    FaultWorkload orders = deployment.orders;
    DeliveryAuditLog auditLog = orders.getFirstAuditLog();
    auditLog.setResponder(_ -> 200);
    // PostgreSQL writes a sequence to the WAL 32 values ahead, so the standby never reuses the next
    // 32 values. Skip them.
    deployment
        .environment
        .getPostgres()
        .queryFirstColumn("SELECT nextval('belay.event_seq') FROM generate_series(1, 32)");
    auditLog.holdResponses();
    int firstSerial = orders.getNextSerial();
    orders.sendEvents(orders.keyCount);
    deployment.waitUntil(
        "the unreplicated attempts arrive",
        () -> IntStream.range(firstSerial, orders.getNextSerial()).allMatch(auditLog::isDelivered));
  }
}
