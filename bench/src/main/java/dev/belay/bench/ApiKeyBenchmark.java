package dev.belay.bench;

import static java.util.Objects.requireNonNull;

import dev.belay.harness.GatewayClient;
import dev.belay.harness.TestConfig;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Compares publishing with an API key against publishing with {@code admin.token}, which needs no
 * lookup.
 */
final class ApiKeyBenchmark {
  private static final int SIZE_DIVISOR = Integer.getInteger("shrink", 1);
  private static final int KEY_COUNT = 100;
  private static final int TENANT_COUNT = 100;
  private static final int PAIR_COUNT = 12;
  private static final int MESSAGES_PER_RUN = 15_000 / SIZE_DIVISOR;

  private ApiKeyBenchmark() {}

  /**
   * Alternates short runs against one server, so that its growth and the machine's drift affect
   * both tokens alike.
   */
  static void measurePublishing(Map<String, Double> metrics) throws IOException {
    var token = new AtomicReference<>(TestConfig.ADMIN_TOKEN);
    try (var server = new TenantBenchmarkServer(BenchmarkEnvironment.DatabaseEngine.SELECTED);
        var load =
            new LoadGenerator((profile, serial) ->
                TenantRequests.buildCreateMessageRequest(
                    requireNonNull(token.get()),
                    serial % TENANT_COUNT,
                    serial,
                    profile.bodyBytes))) {
      server.addTenants(TENANT_COUNT);
      load.addConnections(server.node.adminPort, 64);
      var client = new GatewayClient("", "http://127.0.0.1:" + server.node.adminPort);
      String keyToken = "";
      for (int i = 0; i < KEY_COUNT; i++) {
        keyToken =
            client
                .post("/api-keys", "{\"name\":\"bench\",\"role\":\"publisher\"}")
                .assertOkAndParseJson()
                .path("token")
                .asString();
      }
      List<String> tokens = List.of(TestConfig.ADMIN_TOKEN, keyToken);
      var seconds = new double[2];
      // The first four pairs are a warm-up.
      for (int pair = -4; pair < PAIR_COUNT; pair++) {
        for (int position = 0; position < 2; position++) {
          int tokenIndex = Math.floorMod(pair + position, 2);
          token.set(tokens.get(tokenIndex));
          long startNanos = System.nanoTime();
          if (load.run(new LoadProfile(MESSAGES_PER_RUN).deliveriesPerEvent(0)).countRejected()
              > 0) {
            throw new IllegalStateException(
                "A message was rejected. " + server.node.getProcess().readOutput());
          }
          seconds[tokenIndex] += pair < 0 ? 0 : (System.nanoTime() - startNanos) / 1e9;
        }
      }
      metrics.put("admin.token, published/s", PAIR_COUNT * MESSAGES_PER_RUN / seconds[0]);
      metrics.put("API key, published/s", PAIR_COUNT * MESSAGES_PER_RUN / seconds[1]);
      metrics.put("added time, percent", 100 * (seconds[1] / seconds[0] - 1));
    }
  }
}
