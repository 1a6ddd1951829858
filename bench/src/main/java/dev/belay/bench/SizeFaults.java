package dev.belay.bench;

import java.util.ArrayList;
import java.util.concurrent.Callable;

/**
 * Faults that send large bodies, wide fan-out, batches and gzip, all within the documented limits.
 */
final class SizeFaults {
  private static final int MEGABYTE = 1 << 20;
  private static final int GITHUB_MAX_BODY_BYTES = 25 * MEGABYTE;
  private static final int GZIP_REQUEST_COUNT = 4;

  private SizeFaults() {}

  /** Leaves 400 MB of deliveries, which is more than the heap, open across a restart. */
  static void fanOutAcrossRestart(FaultRunDeployment deployment) throws Exception {
    sendAcrossRestart(deployment, deployment.fanOut, 8, MEGABYTE);
  }

  static void sendMaxBody(FaultRunDeployment deployment) throws Exception {
    sendAcrossRestart(deployment, deployment.maxBodies, 1, GITHUB_MAX_BODY_BYTES);
  }

  static void sendBatchesAndGzip(FaultRunDeployment deployment) throws Exception {
    deployment.batches.sendBatch(1_000, FaultWorkload.Encoding.IDENTITY);
    deployment.batches.sendBatch(1_000, FaultWorkload.Encoding.GZIP_THEN_SIGN);
    var requests = new ArrayList<Callable<String>>();
    for (int index = 0; index < GZIP_REQUEST_COUNT; index++) {
      var encoding =
          index == 0
              ? FaultWorkload.Encoding.GZIP_THEN_SIGN
              : FaultWorkload.Encoding.SIGN_THEN_GZIP;
      int megabytes = 1 + deployment.random.nextInt(GITHUB_MAX_BODY_BYTES / MEGABYTE);
      requests.add(() -> deployment.compressed.sendEvent(megabytes * MEGABYTE, encoding));
    }
    FaultWorkload.sendConcurrently(requests);
  }

  /**
   * Sends events, and restarts a node while they are undelivered. The receiver responds with 503
   * until the restart.
   */
  private static void sendAcrossRestart(
      FaultRunDeployment deployment, FaultWorkload workload, int eventCount, int bodyBytes)
      throws Exception {
    workload.setResponder(_ -> 503);
    for (int index = 0; index < eventCount; index++) {
      workload.sendEvent(bodyBytes, FaultWorkload.Encoding.IDENTITY);
    }
    FaultRunNode node = deployment.selectRandomNode();
    node.terminate();
    node.start();
    workload.setResponder(_ -> 200);
  }
}
