package dev.belay.internal.dispatch;

import static dev.belay.testing.TestEventBuilder.event;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.config.OutboundConfig;
import dev.belay.internal.destination.EndpointTarget;
import dev.belay.internal.destination.HttpTarget;
import dev.belay.internal.destination.HttpUrl;
import dev.belay.internal.destination.StandardWebhooksSigner.ExpiringKey;
import dev.belay.internal.destination.TransportRegistry;
import dev.belay.internal.dispatch.attempt.AttemptRunner;
import dev.belay.internal.dispatch.attempt.PreparedAttempt;
import dev.belay.internal.signing.SigningKey;
import dev.belay.internal.store.delivery.DeliveryJob;
import dev.belay.internal.store.delivery.DeliveryResult;
import dev.belay.model.DeliveryId;
import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Headers;
import dev.belay.model.Message;
import dev.belay.model.QueueId;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.Destination;
import dev.belay.spi.Transport;
import dev.belay.testing.FakeReceiver;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AttemptRunnerTest {
  private final Queue<Runnable> signingTasks = new ArrayDeque<>();
  private final List<String> signatures = new ArrayList<>();
  private final Transport transport =
      new Transport() {
        @Override
        public String getTypeName() {
          return HttpTarget.TYPE_NAME;
        }

        @Override
        public CompletableFuture<AttemptResult> send(Destination destination, Message message) {
          signatures.add(message.signatureHeaders().getFirst("webhook-signature"));
          return CompletableFuture.completedFuture(FakeReceiver.OK);
        }
      };
  private final AttemptRunner attemptRunner =
      new AttemptRunner(
          TransportRegistry.of(transport),
          (_, _) -> Headers.NONE,
          InstantSource.system(),
          signingTasks::add,
          () -> 0);

  private CompletableFuture<AttemptResult> startAttempt(SigningKey.Kind kind) {
    var key =
        new ExpiringKey(SigningKey.parse(SigningKey.generateKeyText(kind)).orElseThrow(), null);
    Destination endpoint =
        OutboundConfig.DEFAULT.createDestination(
            QueueId.ofEndpoint("acme", "a"),
            new EndpointTarget(
                HttpUrl.parse("http://receiver.test"),
                Headers.NONE,
                List.of(key),
                OutboundConfig.DEFAULT.createOperatorSettings()),
            null);
    Event event = event("e").toIncomingEvent(Instant.EPOCH, List.of()).event();
    return attemptRunner
        .sendPreparedJob(
            new DeliveryJob(
                new DeliveryId(new EventId(1, 2), 0),
                endpoint.name(),
                event,
                0,
                0,
                0,
                0,
                0,
                0,
                null,
                null,
                null,
                null),
            new PreparedAttempt.Ready(endpoint, event, () -> {}))
        .thenApply(DeliveryResult.AttemptRecord::result);
  }

  @Test
  void ed25519SigningUsesBoundedExecutorAndDoesNotDelayHmac() {
    int coreCount = Runtime.getRuntime().availableProcessors();
    var ed25519Attempts =
        Stream.generate(() -> startAttempt(SigningKey.Kind.ED25519)).limit(coreCount + 1).toList();
    assertThat(startAttempt(SigningKey.Kind.HMAC)).isCompletedWithValue(FakeReceiver.OK);
    assertThat(signatures).singleElement().asString().startsWith("v1,");
    assertThat(signingTasks).hasSize(Math.max(1, coreCount / 2));

    while (!signingTasks.isEmpty()) {
      signingTasks.remove().run();
    }
    assertThat(ed25519Attempts).allMatch(CompletableFuture::isDone);
    assertThat(signatures)
        .filteredOn(signature -> signature.startsWith("v1a,"))
        .hasSize(coreCount + 1);
  }
}
