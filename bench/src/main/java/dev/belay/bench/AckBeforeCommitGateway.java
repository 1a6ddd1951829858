package dev.belay.bench;

import dev.belay.http.internal.VertxNetwork;
import dev.belay.server.BelayServer;
import dev.belay.server.config.ServerConfigReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A deliberately faulty gateway that acknowledges a webhook before committing it, to verify that a
 * fault run detects lost events.
 */
public final class AckBeforeCommitGateway {
  private AckBeforeCommitGateway() {}

  @SuppressWarnings("FutureReturnValueIgnored") // Not waiting for the commit is the deliberate bug.
  public static void main(String[] args) throws IOException {
    Path configFile = Path.of("belay.yaml");
    int port = ServerConfigReader.readConnectionConfig(configFile, Map.of()).listen().port();
    Path backendConfigFile =
        Files.writeString(
            Path.of("behind.yaml"),
            Files.readString(configFile)
                .replace("listen: 127.0.0.1:" + port, "listen: 127.0.0.1:0"));
    var backend = new BelayServer(backendConfigFile, Map.of());
    var backendSender =
        new RetryingSender(List.of(backend.getAddress().port()), new ReentrantLock());
    var requests = new StripeRequests();
    ExecutorService executor = Executors.newSingleThreadExecutor();
    VertxNetwork.start()
        .getVertx()
        .createHttpServer()
        .requestHandler(request ->
            request
                .body()
                .onSuccess(body -> {
                  request.response().end("{}");
                  executor.submit(() ->
                      backendSender.send(
                          () -> requests.createSignedRequest(body.toString()), _ -> {}));
                }))
        .listen(port, "127.0.0.1")
        .await();
    System.out.println("Belay is ready: webhooks on -/in/, admin on -");
  }
}
