package dev.belay.aws;

import static dev.belay.model.operations.DeliveryState.DEAD;
import static dev.belay.model.operations.DeliveryState.DELIVERED;
import static dev.belay.model.operations.DeliveryState.PENDING;
import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.PermanentFailureException;
import dev.belay.model.TransactionalHandler;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import software.amazon.awssdk.services.sqs.model.Message;
import tools.jackson.databind.JsonNode;

@EnabledOnOs(
    value = OS.LINUX,
    disabledReason = "AWS's runtime client has native code for Linux only")
class LambdaTest extends AwsTestBase {

  /** An example application handler, whose behaviour depends on the event type. */
  public static final class OrderHandler implements TransactionalHandler {
    private static final Set<String> ATTEMPTED_TYPES = ConcurrentHashMap.newKeySet();

    @Override
    public String handle(dev.belay.model.Message message, Connection connection)
        throws SQLException {
      String type = message.event().type();
      try (PreparedStatement insert =
          connection.prepareStatement("INSERT INTO booked (type) VALUES (?)")) {
        insert.setString(1, type);
        insert.execute();
      }
      switch (type) {
        case "poison" -> throw new PermanentFailureException("never");
        case "fatal" -> Runtime.getRuntime().halt(1);
        default -> {}
      }
      if (type.equals("flaky") && ATTEMPTED_TYPES.add(type)) {
        throw new IllegalStateException("not yet");
      }
      return "booked";
    }
  }

  private LambdaRuntimeEmulator launchFunction(Class<?> handler) throws IOException {
    environment.put("BELAY_HANDLER", OrderHandler.class.getName());
    return closeAfterTest(new LambdaRuntimeEmulator(handler, environment));
  }

  private static List<String> getEventTypes(List<Message> messages) {
    return messages.stream()
        .map(message -> message.messageAttributes().get("belay-type").stringValue())
        .toList();
  }

  /**
   * Emulates an event source mapping. Returns the types of the events that {@code worker} reported
   * as failed.
   */
  private static List<String> invokeWorkerAndListFailedTypes(
      LambdaRuntimeEmulator worker, String queueUrl, List<Message> batch)
      throws InterruptedException {
    JsonNode response = worker.invoke(LambdaEventFactory.createSqsEvent(queueUrl, batch));
    assertThat(response.has("batchItemFailures")).as(response.toString()).isTrue();
    List<String> failedMessageIds = response.findValuesAsString("itemIdentifier");
    batch.stream()
        .filter(message -> !failedMessageIds.contains(message.messageId()))
        .forEach(message -> LocalSqs.deleteMessage(queueUrl, message));
    return getEventTypes(
        batch.stream().filter(message -> failedMessageIds.contains(message.messageId())).toList());
  }

  private void commitAndRelayEach(String key, String... ids) {
    for (String id : ids) {
      commitEvent(id, key);
      belay.getHosted().sweep(Duration.ZERO);
    }
  }

  @Test
  void ingressAcceptsBothPayloadFormatsAndReadsSecretsManager() throws Exception {
    String queueUrl = LocalSqs.createQueue(false);
    startBelay(queueUrl, "");
    proxy.secretJson =
        LambdaEventFactory.toJson(Map.of("DATABASE_URL", environment.remove("DATABASE_URL")));
    environment.put("BELAY_SECRETS", "arn:aws:secretsmanager:us-east-1:000000000000:secret:belay");
    LambdaRuntimeEmulator ingress = launchFunction(LambdaIngress.class);
    byte[] textBody = LambdaEventFactory.createBody("Zoë", "k");
    byte[] binaryBody = {(byte) 0xEB, 0, '\r', '\n'};

    assertThat(
            ingress.invoke(LambdaEventFactory.createRestApiEvent(textBody)).path("body").asString())
        .contains("\"duplicate\":false");
    assertThat(
            ingress.invoke(LambdaEventFactory.createHttpApiEvent(textBody)).path("body").asString())
        .contains("\"duplicate\":true");
    assertThat(
            ingress
                .invoke(LambdaEventFactory.createHttpApiEvent(binaryBody))
                .path("statusCode")
                .asInt())
        .isEqualTo(200);
    assertThat(
            ingress
                .invoke(
                    LambdaEventFactory.createHttpApiEvent(
                        textBody, LambdaEventFactory.computeSignature(binaryBody)))
                .path("statusCode")
                .asInt())
        .isEqualTo(401);
    assertThat(
            ingress
                .invoke(LambdaEventFactory.createHttpApiEvent(new byte[(2 << 20) + 1]))
                .path("statusCode")
                .asInt())
        .isEqualTo(413);
    assertThat(ingress.invoke("{\"source\":\"aws.events\"}").path("errorMessage").asString())
        .contains("LambdaSweep");

    // On a loaded machine the ingress may have timed out and left a send to the sweep.
    expireLeases();
    runSweep();
    List<Message> messages = LocalSqs.waitForMessages(queueUrl, 2);
    assertThat(messages)
        .extracting(Message::body)
        .containsOnly(new String(textBody, UTF_8), Base64.getEncoder().encodeToString(binaryBody));
    assertThat(messages)
        .anyMatch(message ->
            message
                .messageAttributes()
                .get("belay-headers")
                .stringValue()
                .contains("\"x-twice\":\"a, b\""));
  }

  @Test
  void ingressKilledBetweenCommitAndSendLosesNoEvent() throws Exception {
    String queueUrl = LocalSqs.createQueue(true);
    startBelay(queueUrl, "");
    String request = LambdaEventFactory.createHttpApiEvent(LambdaEventFactory.createBody("1", "k"));
    LambdaRuntimeEmulator killedIngress =
        new LambdaRuntimeEmulator(LambdaIngress.class, environment);
    var killed = new CompletableFuture<Void>();
    proxy.sendInterceptor =
        _ -> {
          killedIngress.close();
          killed.complete(null);
          return null;
        };
    closeAfterTest(killedIngress).invokeAsync(request);
    killed.get(90, TimeUnit.SECONDS);
    assertThat(LocalSqs.countMessages(queueUrl)).isZero();

    // The provider retries while SQS is still unavailable, and the response reports a duplicate.
    proxy.sendInterceptor = _ -> null;
    assertThat(launchFunction(LambdaIngress.class).invoke(request).path("body").asString())
        .contains("\"duplicate\":true");
    waitUntilStatesAre(PENDING);

    proxy.sendInterceptor = body -> body;
    expireLeases();
    launchFunction(LambdaSweep.class).invoke("{}");
    waitUntilStatesAre(DELIVERED);
    assertThat(LocalSqs.countMessages(queueUrl)).isEqualTo(1);
  }

  @Test
  void failureBlocksOnlyItsFifoGroupAndDuplicateIsIgnored() throws Exception {
    String queueUrl = LocalSqs.createQueue(true);
    startBelay(queueUrl, "worker: true, ordered: false, retry: [1s]");
    executeSql("CREATE TABLE booked (n serial, type text)");
    LambdaRuntimeEmulator worker = launchFunction(LambdaWorker.class);
    commitAndRelayEach("a", "before", "flaky", "after");
    commitAndRelayEach("b", "poison", "other");

    List<Message> batch = LocalSqs.waitForMessages(queueUrl, 5);
    assertThat(invokeWorkerAndListFailedTypes(worker, queueUrl, batch))
        .containsExactly("flaky", "after");
    waitUntilAsserted(() -> {
      List<Message> redeliveredBatch = LocalSqs.pollMessages(queueUrl);
      assertThat(redeliveredBatch).isNotEmpty();
      invokeWorkerAndListFailedTypes(worker, queueUrl, redeliveredBatch);
      assertThat(LocalSqs.countMessages(queueUrl)).isZero();
    });
    assertThat(
            worker
                .invoke(LambdaEventFactory.createSqsEvent(queueUrl, batch))
                .path("batchItemFailures"))
        .isEmpty();

    waitUntilStatesAre(DELIVERED, DELIVERED, DELIVERED, DEAD, DELIVERED);
    assertThat(executeSql("SELECT type FROM booked ORDER BY n"))
        .hasSize(4)
        .containsSubsequence("before", "flaky", "after")
        .contains("other");

    // With no time left for another handler, the remaining messages are returned without an
    // attempt.
    commitAndRelayEach("c", "first", "second");
    worker.invocationTimeout = ofSeconds(10);
    assertThat(
            invokeWorkerAndListFailedTypes(worker, queueUrl, LocalSqs.waitForMessages(queueUrl, 2)))
        .containsExactly("second");
    assertThat(listAttempts(6)).hasSize(1);
    assertThat(
            worker
                .invoke(LambdaEventFactory.createSqsEvent(LocalSqs.createQueue(true), batch))
                .path("errorMessage")
                .asString())
        .contains("neither");
  }

  @Test
  void messageThatCrashesWorkerCountsAsAttemptAndBecomesDeadLetterViaDlq() throws Exception {
    String queueUrl = LocalSqs.createQueue(false, 1, 1);
    String deadLetterQueueUrl = LocalSqs.getDeadLetterQueueUrl(queueUrl);
    startBelay(queueUrl, "worker: {timeout: 2s}");
    executeSql("CREATE TABLE booked (n serial, type text)");
    commitAndRelayEach("k", "fatal");
    launchFunction(LambdaWorker.class)
        .invokeAsync(
            LambdaEventFactory.createSqsEvent(queueUrl, LocalSqs.waitForMessages(queueUrl, 1)));
    LambdaRuntimeEmulator deadLetterWorker = launchFunction(LambdaWorker.class);
    waitUntilAsserted(() -> assertThat(listAttempts(0)).hasSize(2));

    waitUntilAsserted(() -> {
      LocalSqs.pollMessages(queueUrl);
      List<Message> batch = LocalSqs.pollMessages(deadLetterQueueUrl);
      assertThat(batch).isNotEmpty();
      assertThat(invokeWorkerAndListFailedTypes(deadLetterWorker, deadLetterQueueUrl, batch))
          .isEmpty();
    });
    waitUntilStatesAre(DEAD);
    assertThat(executeSql("SELECT type FROM booked")).isEmpty();
  }
}
