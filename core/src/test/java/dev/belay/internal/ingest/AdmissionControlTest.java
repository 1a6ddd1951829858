package dev.belay.internal.ingest;

import static dev.belay.testing.TestEventBuilder.event;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.admission.AdmissionController;
import dev.belay.internal.event.AdmissionResult;
import dev.belay.internal.store.EventStore;
import dev.belay.spi.EventLoopScheduler;
import dev.belay.testing.InMemoryDatabase;
import dev.belay.testing.VirtualScheduler;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class AdmissionControlTest {
  private final VirtualScheduler clock = new VirtualScheduler();
  private final EventLoopScheduler loop = clock.createLoop(() -> true);
  private final InMemoryDatabase database = new InMemoryDatabase();
  private long commitMillis = 1;
  private final EventStore store =
      new EventStore(database, loop, task -> clock.schedule(commitMillis, task), loop);
  private final AdmissionController controller = new AdmissionController(store, loop);
  private int nextEventNumber;

  @AfterEach
  void closeDatabase() {
    database.close();
  }

  private CompletableFuture<List<AdmissionResult>> admitEvent(String source) {
    return controller.admit(
        List.of(
            event("e" + nextEventNumber++)
                .source(source)
                .toIncomingEvent(clock.instant(), List.of())));
  }

  @Test
  void floodIsRejectedImmediatelyWhileOtherSourceIsAdmitted() {
    var floodResults = IntStream.range(0, 5_000).mapToObj(_ -> admitEvent("flood")).toList();
    assertThat(floodResults.get(4_999)).isCompletedExceptionally();
    var quietSourceResult = admitEvent("quiet");
    clock.advance(ofMillis(10));
    assertThat(quietSourceResult).isCompleted();
    assertThat(floodResults.getFirst()).isCompleted();
  }

  @Test
  void slowCommitsLowerQueueLimit() {
    commitMillis = 200;
    long admittedCount = 0;
    for (int round = 0; round < 6; round++) {
      admittedCount =
          IntStream.range(0, 2_000)
              .mapToObj(_ -> admitEvent("flood"))
              .filter(result -> !result.isDone())
              .count();
      clock.advance(ofMillis(250));
    }
    assertThat(admittedCount).isEqualTo(256);
  }

  @Test
  void stalledCommitFailsWithinThreeSeconds() {
    commitMillis = 60_000;
    var stalledResult = admitEvent("shop");
    clock.advance(ofMillis(2_900));
    assertThat(stalledResult).isCompletedExceptionally();
    assertThat(controller.isStalled()).isTrue();
    assertThat(admitEvent("shop")).isCompletedExceptionally();

    commitMillis = 1;
    clock.advance(ofMinutes(1));
    var recoveredResult = admitEvent("shop");
    clock.advance(ofMillis(5));
    assertThat(recoveredResult).isCompleted();
  }

  @Test
  void throwingCommitDoesNotStallAdmission() {
    var result =
        controller.submitCommit(
            "shop",
            1,
            () -> {
              throw new IllegalStateException("broken");
            });
    clock.advance(ofMinutes(1));
    assertThat(result).isCompletedExceptionally();
    assertThat(controller.isStalled()).isFalse();
  }
}
