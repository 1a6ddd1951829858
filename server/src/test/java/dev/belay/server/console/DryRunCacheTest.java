package dev.belay.server.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.model.OperationException;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.BulkActionRequest;
import dev.belay.testing.Polling;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class DryRunCacheTest {
  private static final BulkActionRequest DRY_RUN_REQUEST =
      new BulkActionRequest(BulkAction.Kind.REPLAY, Map.of(), true, "", true, null);

  private final AtomicInteger dryRunCount = new AtomicInteger();

  @Test
  void slowDryRunContinuesBetweenPollsAndIsReturnedOnce() {
    var completionSignal = new CompletableFuture<Void>();
    var cache =
        new DryRunCache(
            _ -> {
              completionSignal.join();
              return createNextResult();
            },
            Duration.ofMillis(1));
    assertThat(cache.pollResult(DRY_RUN_REQUEST)).isEmpty();
    assertThat(cache.pollResult(DRY_RUN_REQUEST)).isEmpty();

    completionSignal.complete(null);

    for (long expectedCount = 1; expectedCount <= 2; expectedCount++) {
      assertThat(
              Polling.createConditionFactory()
                  .until(() -> cache.pollResult(DRY_RUN_REQUEST), Optional::isPresent)
                  .orElseThrow()
                  .count())
          .isEqualTo(expectedCount);
    }
  }

  @Test
  void validationErrorIsRethrownUnwrapped() {
    var cache =
        new DryRunCache(
            _ -> {
              throw OperationException.invalid("since is not a time");
            },
            Duration.ofMinutes(1));

    assertThatThrownBy(() -> cache.pollResult(DRY_RUN_REQUEST))
        .isInstanceOf(OperationException.class);
  }

  @Test
  void incrementalDryRunReportsProgressAndContinuesWithItsToken() {
    var completionSignal = new CompletableFuture<Void>();
    var cache =
        new DryRunCache(
            request -> {
              if (request.preview() == null) {
                return createResult(BulkAction.Phase.SELECTING);
              }
              completionSignal.join();
              return createNextResult();
            },
            Duration.ofMillis(1));
    Polling.waitUntilAsserted(() ->
        assertThat(cache.pollResult(DRY_RUN_REQUEST).map(BulkAction::phase))
            .contains(BulkAction.Phase.SELECTING));
    completionSignal.complete(null);
    Polling.waitUntilAsserted(
        () -> assertThat(cache.pollResult(DRY_RUN_REQUEST).map(BulkAction::count)).contains(2L));
  }

  private BulkAction createNextResult() {
    return createResult(null);
  }

  private BulkAction createResult(BulkAction.Phase phase) {
    return new BulkAction(
        null,
        DRY_RUN_REQUEST.kind(),
        Map.of(),
        null,
        "",
        null,
        false,
        false,
        dryRunCount.incrementAndGet(),
        0,
        0,
        0,
        0,
        Map.of(),
        "token",
        null,
        phase,
        0,
        null,
        null,
        Instant.EPOCH,
        null,
        null);
  }
}
