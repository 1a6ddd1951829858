package dev.belay.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;

import com.zaxxer.hikari.HikariDataSource;
import dev.belay.Belay;
import dev.belay.inbox.Publication;
import dev.belay.model.Headers;
import dev.belay.model.Request;
import dev.belay.testing.RestartablePostgres;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Measures the library's end-to-end throughput on PostgreSQL with fsync enabled. The argument is
 * the duration of each measurement in seconds, which follows a warm-up of half that duration.
 */
public final class LibraryBenchmark {
  /**
   * Limits the events that are sent but not yet handled, so that a backlog cannot inflate the
   * result.
   */
  private static final int MAX_IN_FLIGHT = 256;

  private static final int CONCURRENCY = 8;
  private static final String PADDING = "x".repeat(1_000);

  private interface Sender {
    void sendEvent(long eventNumber) throws Exception;
  }

  private final Semaphore inFlightPermits = new Semaphore(MAX_IN_FLIGHT);
  private final AtomicLong eventCounter = new AtomicLong();
  private final Duration measurementDuration;

  private LibraryBenchmark(Duration measurementDuration) {
    this.measurementDuration = measurementDuration;
  }

  public static void main(String[] arguments) throws Exception {
    int seconds = arguments.length == 0 ? 10 : Math.min(60, Integer.parseInt(arguments[0]));
    Path tempDirectory = Files.createTempDirectory("belay-benchmark");
    var postgres = new RestartablePostgres(tempDirectory);
    try (var pool = new HikariDataSource()) {
      pool.setJdbcUrl(
          "jdbc:postgresql://127.0.0.1:" + URI.create(postgres.getUrl()).getPort() + "/app");
      pool.setUsername("app");
      pool.setPassword(RestartablePostgres.PASSWORD);
      pool.setMaximumPoolSize(20);
      new LibraryBenchmark(ofSeconds(seconds)).runMeasurements(pool);
    } finally {
      postgres.stop();
      try (Stream<Path> files = Files.walk(tempDirectory)) {
        files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
      }
    }
  }

  private void runMeasurements(DataSource pool) throws Exception {
    try (Connection connection = pool.getConnection()) {
      executeSql(connection, "CREATE TABLE effects (at timestamptz DEFAULT now())");
    }
    try (Belay belay =
        Belay.builder()
            .dataSource(pool)
            .source("plain", source -> source.provider("none").to("plain"))
            .source("once", source -> source.provider("none").to("once"))
            .handler("plain", _ -> releasePermit())
            .transactionalHandler(
                "once",
                options -> options.concurrency(CONCURRENCY),
                (_, connection) -> {
                  executeSql(connection, "INSERT INTO effects DEFAULT VALUES");
                  return releasePermit();
                })
            .start()) {
      measureThroughput(
          "receive, then a handler", 1, eventNumber -> receiveEvent(belay, "plain", eventNumber));
      measureThroughput(
          "receive, then a transactional handler",
          1,
          eventNumber -> receiveEvent(belay, "once", eventNumber));
      measureThroughput(
          "a write and a publication, then a handler",
          CONCURRENCY,
          eventNumber -> publishEvent(belay, pool, eventNumber));
    }
  }

  private @Nullable String releasePermit() {
    inFlightPermits.release();
    return null;
  }

  private static void receiveEvent(Belay belay, String source, long eventNumber) {
    var _ =
        belay
            .reception()
            .receive(source, Request.post(Headers.NONE, createBody(eventNumber).getBytes(UTF_8)))
            .thenAccept(response -> {
              if (response.status() != 200) {
                System.err.println("Event rejected: status=" + response.status());
              }
            });
  }

  private static void publishEvent(Belay belay, DataSource pool, long eventNumber)
      throws SQLException {
    try (Connection connection = pool.getConnection()) {
      connection.setAutoCommit(false);
      executeSql(connection, "INSERT INTO effects DEFAULT VALUES");
      belay
          .outbox()
          .publish(connection, Publication.json("t", createBody(eventNumber)).to("plain"));
      connection.commit();
    }
  }

  private void measureThroughput(String name, int threadCount, Sender sender) throws Exception {
    sendEventsFor(measurementDuration.dividedBy(2), threadCount, sender);
    long initialCount = eventCounter.get();
    long startNanos = System.nanoTime();
    sendEventsFor(measurementDuration, threadCount, sender);
    System.out.printf(
        "%-44s %,8.0f events/s%n",
        name, (eventCounter.get() - initialCount) * 1e9 / (System.nanoTime() - startNanos));
  }

  /** Sends events for {@code duration}, and returns once all of them have been handled. */
  private void sendEventsFor(Duration duration, int threadCount, Sender sender) throws Exception {
    long deadlineNanos = System.nanoTime() + duration.toNanos();
    Callable<Void> sendLoop =
        () -> {
          while (System.nanoTime() - deadlineNanos < 0) {
            acquirePermits(1);
            sender.sendEvent(eventCounter.incrementAndGet());
          }
          return null;
        };
    ExecutorService senders = Executors.newFixedThreadPool(threadCount);
    try {
      for (Future<Void> future : senders.invokeAll(Collections.nCopies(threadCount, sendLoop))) {
        future.get();
      }
    } finally {
      senders.shutdown();
    }
    acquirePermits(MAX_IN_FLIGHT);
    inFlightPermits.release(MAX_IN_FLIGHT);
  }

  private void acquirePermits(int permitCount) throws InterruptedException, TimeoutException {
    if (!inFlightPermits.tryAcquire(permitCount, 20, TimeUnit.SECONDS)) {
      throw new TimeoutException("Some events were not handled.");
    }
  }

  private static String createBody(long eventNumber) {
    return "{\"id\":\"%d\",\"padding\":\"%s\"}".formatted(eventNumber, PADDING);
  }

  private static void executeSql(Connection connection, String sql) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.execute();
    }
  }
}
