package dev.belay.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.RecordingHttpServer;
import dev.belay.harness.TestConfig;
import dev.belay.internal.concurrent.DaemonThreads;
import dev.belay.internal.event.DatabaseLocation;
import dev.belay.internal.lifecycle.OffsetClockScheduler;
import dev.belay.internal.store.EventStore;
import dev.belay.internal.store.sqlite.SqliteDatabase;
import dev.belay.model.EventId;
import dev.belay.model.MessageIds;
import dev.belay.server.BelayServer;
import dev.belay.server.web.PageUrls;
import dev.belay.server.web.WebApp;
import dev.belay.testing.Polling;
import dev.belay.testing.TestPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Measures the latency of every page and list on a large database. The arguments are {@code sqlite}
 * or {@code postgres}, and the event count.
 */
public final class PagesBenchmark {
  private static final int RUN_COUNT = 5;
  private static final int INGEST_REQUEST_COUNT = 4_000;

  private PagesBenchmark() {}

  public static void main(String[] args) throws Exception {
    // Otherwise the database's threads would keep the JVM running after a failure.
    Thread.currentThread()
        .setUncaughtExceptionHandler((_, exception) -> {
          exception.printStackTrace();
          System.exit(1);
        });
    boolean isPostgres = args[0].equals("postgres");
    long eventCount = args.length > 1 ? Long.parseLong(args[1]) : 5_000_000;
    Path directory = Files.createTempDirectory("belay-pages");
    DatabaseLocation.Postgres postgresLocation = isPostgres ? TestPostgres.createDatabase() : null;
    try (var receiver = new RecordingHttpServer()) {
      Path configFile =
          TestConfig.writeConfig(
              directory,
              TestConfig.createYaml(receiver)
                      .replace(
                          "sources:\n",
                          "sources:\n  carrier: {provider: none, to: [tracking]}\n  silent: {provider: none, to: [tracking]}\n")
                  + "  tracking: {url: '%s', ordered: true}\n".formatted(receiver.getUrl())
                  + (postgresLocation != null
                      ? "database: %s\nmaster-key: %s\n"
                          .formatted(
                              TestPostgres.formatUrl(postgresLocation),
                              Base64.getEncoder().encodeToString(new byte[32]))
                      : ""));
      new BelayServer(configFile, TestConfig.ENV).close();
      long startNanos = System.nanoTime();
      try (Connection connection =
          postgresLocation != null
              ? TestPostgres.createDataSource(postgresLocation).getConnection()
              : DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("data/belay.db"))) {
        LargeDatabaseSeeder.seedDatabase(connection, isPostgres, eventCount);
      }
      if (!isPostgres) {
        buildSearchIndex(directory.resolve("data"));
      }
      System.out.printf(
          "%,d events, %,d open, on %s; filled in %.0f s%n",
          eventCount, eventCount / 5, args[0], computeElapsedMillis(startNanos) / 1000);
      try (var server = new BelayServer(configFile, TestConfig.ENV)) {
        runBenchmark(
            new GatewayClient(
                "http://" + server.getAddress(), "http://" + server.getAdminAddress()),
            eventCount);
      }
    } finally {
      try (Stream<Path> paths = Files.walk(directory)) {
        paths.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
      }
    }
    System.exit(0);
  }

  /** Builds the search index, which a running server maintains incrementally. */
  private static void buildSearchIndex(Path dataDirectory) {
    try (var database = SqliteDatabase.open(dataDirectory);
        var clock = new OffsetClockScheduler()) {
      new EventStore(database, clock, Runnable::run, Runnable::run).runMaintenance();
    }
  }

  private static void runBenchmark(GatewayClient client, long eventCount) {
    CookieHttpClient operator =
        CookieHttpClient.signIn(client.adminUrl(), WebApp.CONSOLE, TestConfig.ADMIN_TOKEN);
    String token =
        GatewayClient.sendRequest(
                "POST",
                client.adminUrl() + "/api/v1/auth/app-portal-access/uid5",
                "{}",
                "Authorization",
                "Bearer " + TestConfig.ADMIN_TOKEN)
            .assertOkAndParseJson()
            .path("token")
            .asString();
    CookieHttpClient tenantClient = CookieHttpClient.signIn(client.url(), WebApp.PORTAL, token);
    List<String> pagePaths = listPagePaths(eventCount);
    pagePaths.forEach(path -> awaitDryRun(operator, path));

    System.out.println(" median  slowest  (ms, of " + RUN_COUNT + " after one to warm up)");
    for (String path : pagePaths) {
      measureRequest(path, () -> operator.get(path));
      if (path.contains("/actions/replay")) {
        awaitDryRun(operator, path);
        System.out.printf(
            "%16.0f  its dry run%n",
            measureDurationsMillis(1, () -> awaitDryRun(operator, path))[0]);
      }
    }
    for (String path :
        List.of(
            "/portal/endpoints",
            "/portal/messages",
            PageUrls.forMessage(MessageIds.format(new EventId(50, LargeDatabaseSeeder.SALT))))) {
      tenantClient.get(path);
      measureRequest(path, () -> tenantClient.get(path));
    }
    for (String path :
        List.of(
            "/status",
            "/alerts",
            "/events?limit=1000",
            "/deliveries?limit=1000",
            "/dead-letter-causes")) {

      client.get(path);
      measureRequest("/admin/v1" + path, () -> client.get(path));
    }

    measureIngestion(client, "to warm up");
    measureIngestion(client, "alone");
    measureIngestionWhileBrowsing(client, operator, pagePaths, 1_000);
    measureIngestionWhileBrowsing(client, operator, pagePaths, 1);
  }

  private static void measureIngestionWhileBrowsing(
      GatewayClient client, CookieHttpClient operator, List<String> pagePaths, long pauseMillis) {
    var random = new SplittableRandom(1);
    var executor = Executors.newSingleThreadScheduledExecutor();
    var browsingTask =
        executor.scheduleWithFixedDelay(
            () -> awaitDryRun(operator, pagePaths.get(random.nextInt(pagePaths.size()))),
            0,
            pauseMillis,
            TimeUnit.MILLISECONDS);
    measureIngestion(client, "while pages are read " + pauseMillis + " ms apart");
    assertThat(browsingTask.isDone()).as("a page failed").isFalse();
    DaemonThreads.shutdownAndWait(executor);
  }

  private static List<String> listPagePaths(long eventCount) {
    return Stream.of(
            "",
            "?span=3d",
            "/events",
            "/events?cursor=" + Long.toString(eventCount / 2, 36),
            "/events?q=evt_11",
            "/events?q=nothing",
            "/events?key=key_3",
            "/events?type=parcel.3",
            "/events?source=silent",
            "/events?tenant=uid5",
            "/events?until=20d",
            "/events?since=21d&until=20d&type=charge.1",
            "/events?since=1m",
            "/events?unrouted=true",
            "/events?conflict=true",
            "/events?source=stripe&type=parcel.3",
            "/events/" + new EventId(11, LargeDatabaseSeeder.SALT),
            "/deliveries",
            "/deliveries?state=pending",
            "/deliveries?state=held",
            "/deliveries?state=dead",
            "/deliveries?state=delivered",
            "/deliveries?state=skipped",
            "/deliveries?state=pending&destination=tracking",
            "/deliveries?state=delivered&source=carrier",
            "/deliveries?destination=nothing",
            "/deliveries?destination=(tenants)",
            "/deliveries?key=key_3",
            "/deliveries?key=regular&state=dead",
            "/deliveries?type=nothing",
            "/deliveries?type=old.1",
            "/deliveries?source=carrier&state=dead",
            "/deliveries?tenant=uid5",
            "/deliveries?until=20d",
            "/deliveries?outcome=paid",
            "/deliveries?outcome=nothing",
            "/deliveries?state=dead&cause=nothing",
            "/deliveries?unrouted=true",
            "/deliveries/missing-outcomes",
            "/dead",
            "/actions/replay",
            "/actions/replay?destination=shop&cause=the+receiver+returned+HTTP+400",
            "/actions/replay?source=stripe",
            "/actions/replay?type=charge.1&state=delivered",
            "/actions/replay?key=regular&state=delivered",
            "/actions",
            "/refused",
            "/destinations",
            "/destinations/shop",
            "/destinations/tracking",
            "/tenants",
            "/tenants/uid5")
        .map(path -> "/console" + path)
        .toList();
  }

  /** Requests {@code path} until its dry run, which continues in the background, has finished. */
  private static void awaitDryRun(CookieHttpClient operator, String path) {
    Polling.createConditionFactory()
        .until(() -> !operator.get(path).getText().contains("Counting the matching deliveries"));
  }

  private static void measureRequest(String name, Supplier<GatewayClient.Response> request) {
    double[] durationsMillis =
        measureDurationsMillis(
            RUN_COUNT, () -> assertThat(request.get().getStatus()).as(name).isIn(200, 303));
    System.out.printf(
        "%7.0f  %7.0f  %s%n", durationsMillis[RUN_COUNT / 2], durationsMillis[RUN_COUNT - 1], name);
  }

  private static void measureIngestion(GatewayClient client, String label) {
    double[] durationsMillis =
        measureDurationsMillis(
            INGEST_REQUEST_COUNT, () -> client.ingestEvent("evt_" + UUID.randomUUID()));
    System.out.printf(
        "ingestion %s: median %.1f ms, 99th percentile %.1f ms%n",
        label,
        durationsMillis[INGEST_REQUEST_COUNT / 2],
        durationsMillis[INGEST_REQUEST_COUNT * 99 / 100]);
  }

  /** Runs {@code action} {@code runCount} times, and returns the durations in ascending order. */
  private static double[] measureDurationsMillis(int runCount, Runnable action) {
    return IntStream.range(0, runCount)
        .mapToDouble(_ -> {
          long startNanos = System.nanoTime();
          action.run();
          return computeElapsedMillis(startNanos);
        })
        .sorted()
        .toArray();
  }

  private static double computeElapsedMillis(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e6;
  }
}
