package dev.belay.server.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class BlockingExecutorTest {
  private final BlockingExecutor executor = new BlockingExecutor("test", 1, 2);

  @Test
  void runsOneTaskAtATimeAndRejectsTasksOverPendingLimit() {
    var firstThread = new CompletableFuture<Thread>();
    var releaseSignal = new CompletableFuture<Boolean>();
    CompletableFuture<Boolean> firstResult =
        executor.supplyAsync(
            () -> firstThread.complete(Thread.currentThread()) && releaseSignal.join());
    assertThat(firstThread.join().isVirtual()).isTrue();
    CompletableFuture<Boolean> secondResult = executor.supplyAsync(releaseSignal::isDone);

    assertThatThrownBy(() -> executor.supplyAsync(() -> true).join())
        .isInstanceOfSatisfying(
            HttpStatusException.class, error -> assertThat(error.getStatus()).isEqualTo(503));
    releaseSignal.complete(true);

    assertThat(List.of(firstResult.join(), secondResult.join())).containsOnly(true);
    assertThat(executor.supplyAsync(() -> true).join()).isTrue();
  }

  @Test
  void pollingTaskDoesNotBlockOtherTasks() {
    var pollSignal = new CompletableFuture<Void>();
    var value = new AtomicReference<String>();
    CompletableFuture<Optional<String>> pollResult =
        executor.supplyAsync(() ->
            BlockingExecutor.pollUntilPresent(
                30_000,
                Duration.ofMillis(1),
                () -> {
                  pollSignal.complete(null);
                  return Optional.ofNullable(value.get());
                }));
    pollSignal.join();

    executor.supplyAsync(() -> value.compareAndSet(null, "set by the second task")).join();

    assertThat(pollResult.join()).contains("set by the second task");
  }
}
