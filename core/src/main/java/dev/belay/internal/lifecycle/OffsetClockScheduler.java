package dev.belay.internal.lifecycle;

import dev.belay.internal.concurrent.DaemonThreads;
import dev.belay.spi.EventLoopScheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** An event loop on a real thread and the system clock, plus an offset that a test can advance. */
public final class OffsetClockScheduler implements EventLoopScheduler, AutoCloseable {
  private final ScheduledThreadPoolExecutor executor =
      new ScheduledThreadPoolExecutor(
          1, DaemonThreads.createFactory("loop"), new ThreadPoolExecutor.DiscardPolicy());
  private final Map<Timer, Long> dueAtMillisByTimer = new ConcurrentHashMap<>();
  private final AtomicLong offsetMillis = new AtomicLong();

  /** Advances the clock by {@code duration}, and fires the timers that become due. */
  public void advance(Duration duration) {
    offsetMillis.addAndGet(duration.toMillis());
    dueAtMillisByTimer.forEach((timer, dueAtMillis) -> submitTimer(timer, dueAtMillis - millis()));
  }

  @Override
  public TimerHandle schedule(long delayMillis, Runnable task) {
    var timer = new Timer(task);
    dueAtMillisByTimer.put(timer, millis() + delayMillis);
    submitTimer(timer, delayMillis);
    return () -> dueAtMillisByTimer.remove(timer);
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void submitTimer(Timer timer, long delayMillis) {
    executor.schedule(timer, delayMillis, TimeUnit.MILLISECONDS);
  }

  @Override
  public void execute(Runnable task) {
    executor.execute(task);
  }

  @Override
  public Instant instant() {
    return Instant.now().plusMillis(offsetMillis.get());
  }

  @Override
  public void close() {
    executor.shutdownNow();
  }

  private final class Timer implements Runnable {
    private final Runnable task;

    Timer(Runnable task) {
      this.task = task;
    }

    @Override
    public void run() {
      if (dueAtMillisByTimer.remove(this) != null) {
        task.run();
      }
    }
  }
}
