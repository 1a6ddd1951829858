package dev.belay.aws;

import static dev.belay.model.operations.DeliveryState.DELIVERED;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.lifecycle.OffsetClockScheduler;
import dev.belay.model.EventId;
import dev.belay.testing.FakeProxy;
import dev.belay.testing.conformance.ConformanceNode;
import dev.belay.testing.conformance.DestinationSettings;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests web identity and {@code proxy}. With {@code retry: []}, a consumed retry fails a test. */
class SqsConnectionTest {
  @AutoClose private final OffsetClockScheduler clock = new OffsetClockScheduler();
  @AutoClose private final FaultInjectingProxy sqs = new FaultInjectingProxy();
  @AutoClose private final FakeProxy proxy = new FakeProxy("zoë", "p@ss:word");
  @AutoClose private FakeSts sts;
  @TempDir private Path directory;

  private final String queueUrl = LocalSqs.createQueue(false);
  private final Map<String, Object> options =
      new HashMap<>(Map.of("sqs", queueUrl, "retry", List.of()));
  private Path tokenFile;
  private Map<String, String> environment;

  @BeforeEach
  void startSts() throws Exception {
    sts = new FakeSts("ASIAFAKE", "fake");
    tokenFile = directory.resolve("token");
    environment = sts.createEnvironment(tokenFile);
    environment.put("AWS_ENDPOINT_URL_SQS", sqs.getEndpoint());
  }

  @Test
  void webIdentityIsRefreshedWithRotatedTokenAndThenCached() throws Exception {
    Files.writeString(tokenFile, "first\n");
    // The SDK refreshes credentials that expire within a minute.
    sts.setCredentialLifetime(Duration.ofSeconds(30));
    try (ConformanceNode node = startNode()) {
      node.waitForState(node.postEvent("a", "1"), DELIVERED);
      Files.writeString(tokenFile, "second");
      sts.setCredentialLifetime(Duration.ofHours(1));
      node.waitForState(node.postEvent("a", "2"), DELIVERED);
      node.waitForState(node.postEvent("a", "3"), DELIVERED);
    }

    assertThat(sts.getAcceptedTokens()).startsWith("first").containsOnlyOnce("second");
    assertThat(sqs.sessionTokens)
        .containsExactly("session-first", "session-second", "session-second");
  }

  @Test
  void missingOrRejectedTokenNamesVariableAndEventWaits() throws Exception {
    try (ConformanceNode node = startNode()) {
      EventId id = node.postEvent("a", "1");
      waitForError(node, id, "the file that AWS_WEB_IDENTITY_TOKEN_FILE names cannot be read");

      replaceToken(FakeSts.REJECTED_TOKEN);
      waitForError(node, id, "check AWS_WEB_IDENTITY_TOKEN_FILE and AWS_ROLE_ARN: ExpiredToken");

      replaceToken("valid");
      node.waitForState(id, DELIVERED);
      assertThat(node.getEventDetails(id).attempts().toString())
          .doesNotContain(FakeSts.REJECTED_TOKEN);
    }
  }

  @Test
  void invalidEndpointVariableIsNamed() throws Exception {
    environment.put("AWS_ENDPOINT_URL_SQS", "127.0.0.1:9324");
    try (ConformanceNode node = startNode()) {
      waitForError(node, node.postEvent("a", "1"), "AWS_ENDPOINT_URL_SQS must be a URL");
    }
  }

  @Test
  void sqsAndStsAreTunneledWithProxyCredentials() throws Exception {
    Files.writeString(tokenFile, "token");
    options.put("proxy", proxy.getUrl());
    try (var tls = new TlsTerminator(directory)) {
      String sqsAuthority = tls.exposePort(URI.create(sqs.getEndpoint()).getPort());
      String stsAuthority = tls.exposePort(sts.getPort());
      environment.put("AWS_ENDPOINT_URL_SQS", "https://" + sqsAuthority);
      environment.put("AWS_ENDPOINT_URL_STS", "https://" + stsAuthority);
      proxy.rejectWith(403);
      try (ConformanceNode node = startNode()) {
        EventId id = node.postEvent("a", "1");
        waitForError(node, id, "check AWS_ENDPOINT_URL_STS and proxy");

        proxy.rejectWith(0);
        node.waitForState(id, DELIVERED);
      }

      assertThat(proxy.getRequestLines())
          .containsOnly("CONNECT " + stsAuthority, "CONNECT " + sqsAuthority);
      assertThat(LocalSqs.countMessages(queueUrl)).isEqualTo(1);
      assertThat(sqs.headerNames).contains("Authorization").doesNotContain("Proxy-authorization");
    }
  }

  @Test
  void wrongProxyPasswordNamesProxy() throws Exception {
    environment = LocalSqs.createEnvironment("https://" + TlsTerminator.HOST);
    options.put("proxy", "http://user:wrong-password@127.0.0.1:" + proxy.getPort());
    try (ConformanceNode node = startNode()) {
      EventId id = node.postEvent("a", "1");

      waitForError(node, id, "check the user and password in proxy");
      assertThat(node.getEventDetails(id).attempts().toString()).doesNotContain("wrong-password");
    }
  }

  private ConformanceNode startNode() {
    return new ConformanceNode(
        directory.resolve("data"), new DestinationSettings(options, environment), clock);
  }

  /** Replaces the file atomically, as Kubernetes does. */
  private void replaceToken(String token) throws Exception {
    Files.move(Files.writeString(directory.resolve("new-token"), token), tokenFile, ATOMIC_MOVE);
  }

  private static void waitForError(ConformanceNode node, EventId id, String expectedText) {
    node.waitUntilAsserted(() ->
        assertThat(node.waitForErrors(id, 1)).anyMatch(error -> error.contains(expectedText)));
  }
}
