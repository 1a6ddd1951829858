package dev.belay.bench;

import dev.belay.harness.BelayProcess;
import java.io.IOException;

/** Faults that interrupt processes, connections and disk writes. */
final class CrashFaults {
  private CrashFaults() {}

  static void killNode(FaultRunDeployment deployment) {
    FaultRunNode node = deployment.selectRandomNode();
    node.kill();
    node.start();
  }

  /**
   * Suspends a node's process. On PostgreSQL, one suspension in four lasts longer than the node's
   * leases.
   */
  static void freezeNode(FaultRunDeployment deployment) throws InterruptedException {
    BelayProcess process = deployment.selectRandomNode().getProcess();
    boolean outlastsLease = deployment.usesPostgres() && deployment.random.nextInt(4) == 0;
    process.sendSignal("STOP");
    Thread.sleep(outlastsLease ? 12_000 : 100 + deployment.random.nextInt(1_000));
    process.sendSignal("CONT");
  }

  static void closeConnections(FaultRunDeployment deployment) throws IOException {
    deployment.receiver.closeConnections();
    if (deployment.usesPostgres()) {
      deployment.environment.getPostgres().terminateConnections();
    }
  }

  static void restartDatabase(FaultRunDeployment deployment) throws IOException {
    deployment.environment.getPostgres().stop();
    deployment.environment.getPostgres().start();
  }

  /**
   * Simulates a full disk for a short time. A real disk cannot be filled safely, so the method
   * limits the process's file size or makes PostgreSQL read-only.
   */
  static void rejectWrites(FaultRunDeployment deployment) throws IOException, InterruptedException {
    setWritesRejected(deployment, true);
    Thread.sleep(200 + deployment.random.nextInt(500));
    setWritesRejected(deployment, false);
  }

  private static void setWritesRejected(FaultRunDeployment deployment, boolean rejected)
      throws IOException, InterruptedException {
    if (deployment.usesPostgres()) {
      deployment
          .environment
          .getPostgres()
          .setParameter("default_transaction_read_only", rejected ? "on" : "off");
      return;
    }
    String pid = "--pid=" + deployment.selectRandomNode().getProcess().getPid();
    String limit = rejected ? "--fsize=1:" : "--fsize=unlimited:";
    int exitCode = new ProcessBuilder("prlimit", pid, limit).inheritIO().start().waitFor();
    if (exitCode != 0) {
      throw new IllegalStateException(
          "prlimit %s %s exited with %d".formatted(pid, limit, exitCode));
    }
  }
}
