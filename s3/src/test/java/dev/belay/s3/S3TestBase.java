package dev.belay.s3;

import dev.belay.internal.lifecycle.OffsetClockScheduler;
import dev.belay.testing.conformance.ConformanceNode;
import dev.belay.testing.conformance.DestinationSettings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a bucket. With {@code retry: []}, a consumed retry is a dead letter. */
abstract class S3TestBase {
  @AutoClose final OffsetClockScheduler clock = new OffsetClockScheduler();
  @TempDir Path directory;

  final String bucket = LocalS3.createBucket();
  final Map<String, Object> s3Options = LocalS3.createOptions(bucket);
  final Map<String, Object> destinationOptions =
      new HashMap<>(Map.of("s3", s3Options, "retry", List.of()));
  final Map<String, String> environment = new HashMap<>();

  ConformanceNode startNode() {
    return new ConformanceNode(
        directory.resolve("data"), new DestinationSettings(destinationOptions, environment), clock);
  }

  List<Integer> countLinesPerObject() {
    return LocalS3.readObjects(bucket).stream().map(List::size).toList();
  }

  static byte[] createRandomBody(int sizeBytes, int seed) {
    byte[] body = new byte[sizeBytes];
    new Random(seed).nextBytes(body);
    return body;
  }
}
