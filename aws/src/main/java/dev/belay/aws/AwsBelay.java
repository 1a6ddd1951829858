package dev.belay.aws;

import dev.belay.Hosted;
import dev.belay.config.ConfigException;
import dev.belay.internal.concurrent.DaemonThreads;
import dev.belay.relay.RelayService;
import dev.belay.relay.Worker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Runs Belay in a Lambda function or a container, configured from the environment and Secrets
 * Manager.
 */
public final class AwsBelay implements AutoCloseable {
  /**
   * The variable that names a JSON secret, whose keys are added to the configuration's variables.
   */
  private static final String SECRETS_VARIABLE = "BELAY_SECRETS";

  private final SqsTransport transport;
  private final Hosted hosted;
  private final List<SqsConsumer> consumers = new CopyOnWriteArrayList<>();

  private AwsBelay(SqsTransport transport, Hosted hosted) {
    this.transport = transport;
    this.hosted = hosted;
  }

  /** Calls {@link #open(Map)} with the environment variables of this process. */
  public static AwsBelay open() {
    return open(System.getenv());
  }

  /**
   * Reads the configuration from {@code environment} and from the JSON secret that {@code
   * BELAY_SECRETS} names, if any, and opens the database. Blocks.
   *
   * @throws ConfigException if the configuration is invalid, or the secret is not a JSON object
   * @throws dev.belay.model.LedgerException if the database cannot be opened
   */
  public static AwsBelay open(Map<String, String> environment) {
    var transport = new SqsTransport(environment);
    try {
      // The SDK and the database both load slowly and are independent, so they load in parallel.
      CompletableFuture<Void> sdkWarmUp =
          CompletableFuture.runAsync(
              SdkWarmUp::loadSdkClasses,
              task -> DaemonThreads.createFactory("sdk-warm-up").newThread(task).start());
      Hosted hosted = Hosted.open(mergeSecretVariables(environment, transport), transport);
      sdkWarmUp.join();
      return new AwsBelay(transport, hosted);
    } catch (RuntimeException exception) {
      transport.close();
      throw exception;
    }
  }

  /** Returns the platform-independent API, which {@link #close} closes. */
  public Hosted getHosted() {
    return hosted;
  }

  /** Returns the API for relaying events to SQS and for creating workers. */
  public RelayService relaying() {
    return hosted.relaying();
  }

  /**
   * Starts an {@link SqsConsumer} for {@code worker}, and a background sweep that relays retries.
   * Both run until {@link #close}. Does not block.
   */
  public void consume(Worker worker) {
    consumers.add(SqsConsumer.start(transport, worker));
    relaying().startBackgroundSweep();
  }

  /** Waits for running handlers, then releases all resources. */
  @Override
  public void close() {
    try (transport;
        hosted) {
      consumers.forEach(SqsConsumer::close);
    }
  }

  AwsClients getClients() {
    return transport.getClients();
  }

  private static Map<String, String> mergeSecretVariables(
      Map<String, String> environment, SqsTransport transport) {
    String secretId = environment.getOrDefault(SECRETS_VARIABLE, "").strip();
    if (secretId.isEmpty()) {
      return environment;
    }
    JsonNode secret;
    try {
      secret = JsonMapper.shared().readTree(transport.getClients().readSecret(secretId));
    } catch (JacksonException exceptionWithSecretText) {
      secret = JsonMapper.shared().missingNode();
    }
    if (!secret.isObject()) {
      throw new ConfigException(
          List.of(
              "The secret that BELAY_SECRETS names must be a JSON object, such as {\"DATABASE_URL\": \"…\"}."));
    }
    var variables = new HashMap<>(environment);
    for (var entry : secret.properties()) {
      JsonNode value = entry.getValue();
      // A JSON null leaves the variable unset. Converting it to the text "null" could create a
      // guessable signing secret.
      if (!value.isNull()) {
        variables.put(entry.getKey(), value.isString() ? value.asString() : value.toString());
      }
    }
    return variables;
  }
}
