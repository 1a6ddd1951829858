package dev.belay.internal.ingest;

import static dev.belay.testing.Polling.createConditionFactory;
import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.admission.AdmissionController;
import dev.belay.internal.config.ConfigReader;
import dev.belay.internal.config.EngineConfig;
import dev.belay.internal.memory.MemoryBudget;
import dev.belay.internal.store.EventStore;
import dev.belay.model.Answer;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import dev.belay.spi.EventLoopScheduler;
import dev.belay.testing.InMemoryDatabase;
import dev.belay.testing.VirtualScheduler;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests ingestion's memory reservations and timeouts over a real database whose commits take
 * virtual time.
 */
@Timeout(60)
class IngestionMemoryTest {
  private static final int MB = 1 << 20;

  private final VirtualScheduler clock = new VirtualScheduler();
  private final EventLoopScheduler loop = clock.createLoop(() -> true);
  private final InMemoryDatabase database = new InMemoryDatabase();
  private long commitMillis = 1;
  private final AdmissionController controller =
      new AdmissionController(
          new EventStore(database, loop, task -> clock.schedule(commitMillis, task), loop), loop);
  private final BlockingQueue<Runnable> workerTasks = new LinkedBlockingQueue<>();
  private final AtomicLong budgetMillis = new AtomicLong();
  private final MemoryBudget budget = new MemoryBudget(8 * MB, budgetMillis::get);
  private final IngestService ingestService =
      new IngestService(controller, loop, workerTasks::add, budget);

  @BeforeEach
  void configureSources() {
    String yaml =
        """
        sources:
          retrying: {provider: none, batch: /}
          other: {provider: none}
          once: {provider: none, sender-timeout: 10s, sender-retries: false}
        """;
    EngineConfig config = ConfigReader.read(yaml, Path.of("belay.yaml"), Map.of());
    ingestService.configure(config.sources(), Map.of(), config.dedupeWindow(), List.of());
  }

  @AfterEach
  void closeDatabase() {
    database.close();
  }

  private static Request createGzipRequest(int inflatedLength) throws IOException {
    var compressed = new ByteArrayOutputStream();
    try (var output = new GZIPOutputStream(compressed)) {
      output.write(new byte[inflatedLength]);
    }
    return Request.post(Headers.of("Content-Encoding", "gzip"), compressed.toByteArray());
  }

  private static Request createLargeRequest(int length) {
    return Request.post(Headers.NONE, new byte[length]);
  }

  /** Waits until a request's thread submits a step to the workers, and runs it. */
  private void runNextWorkerTask() throws InterruptedException {
    workerTasks.take().run();
  }

  private static Integer getStatusIfDone(CompletableFuture<Answer> response) {
    return response.isDone() ? response.join().status() : null;
  }

  @Test
  void memoryStaysReservedAfter503UntilCommitEnds() throws Exception {
    commitMillis = 60_000;
    var response = ingestService.receive("retrying", createLargeRequest(2 * MB));
    runNextWorkerTask();

    clock.advance(ofSeconds(3));
    assertThat(response.get().status()).isEqualTo(503);
    assertThat(budget.getReservedBytes()).isGreaterThan(4 * MB);

    clock.advance(ofSeconds(60));
    assertThat(budget.getReservedBytes()).isZero();
  }

  @Test
  void inflationWaitsForMemoryThatAnotherSourceHolds() throws Exception {
    var otherResponse = ingestService.receive("other", createLargeRequest(2 * MB));
    runNextWorkerTask();
    var response = ingestService.receive("retrying", createGzipRequest(5 * MB));
    runNextWorkerTask();
    waitUntilAsserted(() -> assertThat(budget.getReservedBytes()).isLessThan(5 * MB));

    clock.advance(ofMillis(5));
    runNextWorkerTask();
    clock.advance(ofMillis(5));

    assertThat(otherResponse.get().status()).isEqualTo(200);
    assertThat(response.join().status()).isEqualTo(200);
  }

  @Test
  void requestThatGetsNoMemoryInTimeIsRejected() throws Exception {
    var _ = ingestService.receive("other", createLargeRequest(3 * MB));
    runNextWorkerTask();
    var response = ingestService.receive("retrying", createGzipRequest(6 * MB));
    runNextWorkerTask();

    // The request's thread starts its wait asynchronously.
    createConditionFactory()
        .until(() -> {
          budgetMillis.addAndGet(PendingRequest.MAX_WAIT.toMillis());
          return response.isDone();
        });

    assertThat(response.join().status()).isEqualTo(503);
  }

  @Test
  void batchExpansionIsReservedUntilItsCommit() {
    var response =
        ingestService.receive(
            "retrying", IngestFixture.createPost("[" + "{},".repeat(1_999) + "{}]"));
    assertThat(budget.getReservedBytes()).isGreaterThan(2 * MB);

    clock.advance(ofMillis(5));

    assertThat(getStatusIfDone(response)).isEqualTo(200);
    assertThat(budget.getReservedBytes()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"retrying, 700, 200", "retrying, 900, 503", "once, 8900, 200", "once, 9100, 503"})
  void maxWorkerWaitDependsOnSender(String source, int waitMillis, int expectedStatus)
      throws Exception {
    var response = ingestService.receive(source, createLargeRequest(MB));

    clock.advance(ofMillis(waitMillis));
    runNextWorkerTask();
    clock.advance(ofMillis(5));

    assertThat(response.get().status()).isEqualTo(expectedStatus);
  }

  @Test
  void nonRetryingSenderWaitsThroughDatabaseStall() {
    commitMillis = 5_000;
    var retryingResponse = ingestService.receive("retrying", IngestFixture.createPost("1"));
    var responseBeforeStall = ingestService.receive("once", IngestFixture.createPost("2"));
    clock.advance(ofSeconds(3));
    var responseDuringStall = ingestService.receive("once", IngestFixture.createPost("3"));
    assertThat(getStatusIfDone(retryingResponse)).isEqualTo(503);

    clock.advance(ofSeconds(3));

    assertThat(getStatusIfDone(responseBeforeStall)).isEqualTo(200);
    assertThat(getStatusIfDone(responseDuringStall)).isEqualTo(200);
  }

  @Test
  void nonRetryingSenderGetsResponseBeforeItsTimeout() {
    commitMillis = 60_000;
    var response = ingestService.receive("once", IngestFixture.createPost("1"));

    clock.advance(ofMillis(9_400));
    assertThat(response).isNotDone();
    clock.advance(ofMillis(300));
    assertThat(getStatusIfDone(response)).isEqualTo(503);
  }
}
