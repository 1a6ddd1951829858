package dev.belay.internal.ingest;

import static dev.belay.internal.ingest.IngestFixture.createPost;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.Answer;
import dev.belay.model.Request;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class SourceBulkheadTest {
  /** A body that is declared as gzip takes the slow path regardless of its size. */
  private static final Request SLOW_PATH_REQUEST = createPost("{}", "Content-Encoding", "gzip");

  private final BlockingQueue<Runnable> workerTasks = new LinkedBlockingQueue<>();
  private final IngestFixture fixture =
      new IngestFixture(workerTasks::add)
          .configure(
              """
              sources:
                in: {provider: none}
                once: {provider: none, sender-retries: false}
                other: {provider: none}
              """);

  private CompletableFuture<Answer> sendSlowPathRequest(String source) {
    return fixture.ingestService.receive(source, SLOW_PATH_REQUEST);
  }

  @ParameterizedTest
  @CsvSource({
    "in, " + SourceBulkhead.MAX_PENDING,
    "once, " + SourceBulkhead.NON_RETRYING_SENDER_MAX_PENDING
  })
  void sourceAtItsLimitIsRejectedWithoutBlockingOthers(String source, int maxThreads)
      throws Exception {
    var firstResponse = sendSlowPathRequest(source);
    Runnable firstTask = workerTasks.take();
    var waitingResponses =
        Stream.generate(() -> sendSlowPathRequest(source)).limit(maxThreads - 1).toList();

    assertThat(sendSlowPathRequest(source).get().status()).isEqualTo(503);
    assertThat(fixture.getLastRejection().cause()).isEqualTo("overloaded");
    assertThat(fixture.ingestService.receive(source, createPost("small")).get().status())
        .isEqualTo(200);
    var otherResponse = sendSlowPathRequest("other");
    workerTasks.take().run();
    assertThat(otherResponse.get().status()).isEqualTo(200);
    assertThat(waitingResponses).noneMatch(CompletableFuture::isDone);

    firstTask.run();
    assertThat(firstResponse.get().status()).isEqualTo(200);
    fixture.now = fixture.now.plusSeconds(3);
    for (int i = 0; i < waitingResponses.size(); i++) {
      workerTasks.take().run();
    }
    assertThat(waitingResponses).allMatch(response -> response.join().status() == 503);

    var laterResponse = sendSlowPathRequest(source);
    workerTasks.take().run();
    assertThat(laterResponse.get().status()).isEqualTo(200);
  }

  @Test
  void onlyLargeBodyUsesWorker() throws Exception {
    String inlineBody = "x".repeat(SourcePipeline.MAX_INLINE_BYTES);
    assertThat(fixture.ingestService.receive("in", createPost(inlineBody))).isCompleted();
    var response = fixture.ingestService.receive("in", createPost(inlineBody + "x"));
    assertThat(response).isNotDone();
    workerTasks.take().run();
    assertThat(response.get().status()).isEqualTo(200);
  }

  @Test
  void stoppedExecutorReturns503() {
    ExecutorService stoppedExecutor = Executors.newSingleThreadExecutor();
    stoppedExecutor.shutdown();
    IngestFixture stoppedFixture =
        new IngestFixture(stoppedExecutor).configureSource("provider: none");
    assertThat(stoppedFixture.sendRequest(SLOW_PATH_REQUEST).status()).isEqualTo(503);
    assertThat(stoppedFixture.sendRequest(SLOW_PATH_REQUEST).status()).isEqualTo(503);
    assertThat(stoppedFixture.getLastRejection().detail()).startsWith("Belay is stopping.");
  }
}
