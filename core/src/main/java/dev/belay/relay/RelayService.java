package dev.belay.relay;

import dev.belay.inbox.Inbox;
import dev.belay.model.Handler;
import dev.belay.model.TransactionalHandler;
import java.time.Duration;

/**
 * Relays deliveries to a broker, and creates the workers that consume them. The process need not be
 * a running node. Thread-safe.
 */
public interface RelayService {
  /**
   * Returns a worker that runs {@code handler} for a destination that has {@code worker} set. Pass
   * it to a consumer.
   *
   * @throws IllegalArgumentException if there is no such destination, or it has no {@code worker}
   */
  Worker worker(String destination, Handler handler);

  /**
   * Returns a worker whose writes to Belay's PostgreSQL database commit exactly once per event.
   *
   * @throws IllegalArgumentException if there is no such destination, or it has no {@code worker}
   * @throws IllegalStateException if the database is not PostgreSQL
   */
  Worker transactionalWorker(String destination, TransactionalHandler handler);

  /**
   * Returns a transactional worker for an application that has its own database. See {@link
   * Inbox#over}.
   *
   * @throws IllegalArgumentException if there is no such destination, or it has no {@code worker}
   */
  Worker transactionalWorker(String destination, TransactionalHandler handler, Inbox inbox);

  /**
   * Relays due deliveries, waiting at most two seconds for the broker, and leaves the remainder to
   * a sweep. It never throws, because the events are already stored.
   */
  void relayDueDeliveries();

  /**
   * Does the work of a running node: relaying, bulk actions and retention. It waits for retries
   * that become due within {@code timeBudget}, and can exceed that by one send timeout of five
   * seconds.
   */
  void sweep(Duration timeBudget);

  /**
   * Waits up to two seconds for the rejections and log lines that other threads are still writing.
   * Call it before the platform freezes the process, because a frozen write would keep its locks.
   */
  void flushPendingWrites();

  /**
   * Sweeps repeatedly in the background until Belay is closed. Use it in a long-running worker
   * process that does not call {@code Belay.start}.
   */
  void startBackgroundSweep();
}
