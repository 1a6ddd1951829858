package dev.belay.http;

import static java.time.Duration.ofMinutes;
import static org.awaitility.Awaitility.await;

import dev.belay.spi.EventLoopScheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * Runs tasks on a real event loop, with a clock and timers that advance only through {@link
 * #advance}.
 */
public final class ManualClockScheduler implements EventLoopScheduler {
  private record Timer(long dueMillis, long sequence, Runnable task) {}

  private final EventLoopScheduler delegate;
  private final TreeSet<Timer> timers =
      new TreeSet<>(Comparator.comparingLong(Timer::dueMillis).thenComparingLong(Timer::sequence));
  private final AtomicLong nowMillis = new AtomicLong(System.currentTimeMillis());
  private long nextSequence;

  public ManualClockScheduler(EventLoopScheduler delegate) {
    this.delegate = delegate;
  }

  public void advance(Duration duration) {
    callOnLoop(() -> {
      long targetMillis = nowMillis.get() + duration.toMillis();
      while (!timers.isEmpty() && timers.first().dueMillis <= targetMillis) {
        Timer timer = timers.pollFirst();
        nowMillis.set(timer.dueMillis);
        timer.task.run();
      }
      return nowMillis.getAndSet(targetMillis);
    });
  }

  /**
   * Waits until a timer is due in exactly {@code duration}, and then advances the clock by that
   * much.
   */
  public void awaitTimerAndAdvance(Duration duration) {
    await()
        .atMost(ofMinutes(1))
        .until(() ->
            callOnLoop(() ->
                timers.stream()
                    .anyMatch(timer -> timer.dueMillis == nowMillis.get() + duration.toMillis())));
    advance(duration);
  }

  private <T> T callOnLoop(Supplier<T> task) {
    return CompletableFuture.supplyAsync(task, delegate).join();
  }

  @Override
  public TimerHandle schedule(long delayMillis, Runnable task) {
    var timer = new Timer(nowMillis.get() + delayMillis, nextSequence++, task);
    timers.add(timer);
    return () -> timers.remove(timer);
  }

  @Override
  public void execute(Runnable task) {
    delegate.execute(task);
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(nowMillis.get());
  }
}
