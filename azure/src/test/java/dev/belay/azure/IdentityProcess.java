package dev.belay.azure;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Hosted;
import dev.belay.azure.broker.TlsFrontend;
import dev.belay.internal.lifecycle.OffsetClockScheduler;
import dev.belay.model.EventId;
import dev.belay.model.operations.DeliveryState;
import dev.belay.model.operations.EventDetails;
import dev.belay.testing.Polling;
import dev.belay.testing.conformance.ConformanceNode;
import dev.belay.testing.conformance.DestinationSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/**
 * A child JVM that delivers one event, because the SDK reads the real environment. It resolves only
 * the names in its hosts file, and exits when the event is delivered.
 *
 * <p>If {@link #OPTIONS_VARIABLE} is set, it runs the library and prints the attempts' errors.
 * Otherwise it runs the ingress function and a worker.
 */
final class IdentityProcess implements AutoCloseable {
  /** Has a destination's options as JSON. */
  static final String OPTIONS_VARIABLE = "TEST_DESTINATION_OPTIONS";

  private final Process process;
  private final Path logFile;

  /**
   * @param directory has the file {@code hosts}, and receives the log
   * @param metadataUrl replaces the address of Azure's metadata service
   */
  IdentityProcess(
      Path directory, Path trustStore, String metadataUrl, Map<String, String> environment)
      throws IOException {
    logFile = directory.resolve("process.log");
    var builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Djdk.net.hosts.file=" + directory.resolve("hosts"),
                "-Djavax.net.ssl.trustStore=" + trustStore,
                "-Djavax.net.ssl.trustStorePassword=" + TlsFrontend.KEY_STORE_PASSWORD,
                "-Djava.io.tmpdir=" + directory,
                "--enable-native-access=ALL-UNNAMED",
                IdentityProcess.class.getName(),
                directory.resolve("data").toString())
            .redirectErrorStream(true)
            .redirectOutput(logFile.toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    builder.environment().put("AZURE_POD_IDENTITY_AUTHORITY_HOST", metadataUrl);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    process = builder.start();
  }

  /** Waits until the output has all of {@code expectedTexts}, and returns it. */
  String waitForOutput(String... expectedTexts) throws IOException {
    Polling.createConditionFactory()
        .failFast(() -> assertThat(process.isAlive()).as(readLog()).isTrue())
        .untilAsserted(() -> assertThat(readLog()).contains(expectedTexts));
    return readLog();
  }

  void waitForSuccess() throws IOException {
    waitUntilAsserted(() -> assertThat(process.isAlive()).as(readLog()).isFalse());
    assertThat(process.exitValue()).as(readLog()).isZero();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private String readLog() throws IOException {
    return new String(Files.readAllBytes(logFile), UTF_8);
  }

  public static void main(String[] arguments) {
    int exitStatus = 1;
    try {
      if (System.getenv(OPTIONS_VARIABLE) == null) {
        deliverThroughFunction();
      } else {
        deliverThroughLibrary(Path.of(arguments[0]));
      }
      exitStatus = 0;
    } catch (RuntimeException | AssertionError failure) {
      System.out.println(failure);
    } finally {
      Runtime.getRuntime().halt(exitStatus);
    }
  }

  private static void deliverThroughLibrary(Path dataDirectory) {
    Map<String, Object> options =
        JsonMapper.shared().readValue(System.getenv(OPTIONS_VARIABLE), new TypeReference<>() {});
    var node =
        new ConformanceNode(
            dataDirectory, new DestinationSettings(options), new OffsetClockScheduler());
    EventId id = node.postEvent("a", "1");
    var printedErrors = new HashSet<String>();
    node.waitUntilAsserted(() -> {
      node.getEventDetails(id).attempts().stream()
          .map(attempt -> String.valueOf(attempt.error()))
          .filter(printedErrors::add)
          .forEach(System.out::println);
      assertThat(node.getDelivery(id).state()).isEqualTo(DeliveryState.DELIVERED);
    });
  }

  private static void deliverThroughFunction() {
    EventId id =
        AzureFixture.parseEventId(
            new IngressFunctions()
                .receive(
                    HmacRequestFactory.createRequest(
                        HmacRequestFactory.formatEventBody("1", "a"))));
    Hosted belay = FunctionApp.INSTANCE.getHostedBelay();
    ServiceBusConsumer.start(belay.relaying(), belay.relaying().worker("orders", _ -> "handled"));
    waitUntilAsserted(() -> {
      EventDetails details = belay.operations().findEventDetails(id).orElseThrow();
      assertThat(details.deliveries().getFirst().outcome())
          .as("the outcome after %s", details.attempts())
          .isEqualTo("handled");
    });
  }
}
