package dev.belay.azure;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.azure.functions.HttpRequestMessage;
import dev.belay.azure.broker.EnqueuedMessage;
import dev.belay.model.EventId;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each bundle in a JVM that has only its jars, the Functions API and the app's settings. */
class BundleIT {
  @TempDir Path directory;

  @Test
  void eventFromIngressBundleReachesHandlerInWorkerBundle() throws Exception {
    try (var azure = new AzureFixture(true)) {
      azure.executeSql(OrderHandler.CREATE_TABLE_SQL);

      String ingressOutput = invokeFunction("ingress", "receive", azure.ingressSettings, List.of());
      EnqueuedMessage message = azure.awaitEnqueuedMessages(1).getFirst();
      var properties = new ArrayList<String>();
      message.properties().forEach((name, value) -> properties.add(name + "=" + value));
      invokeFunction("worker", "work", azure.workerSettings, properties);

      String id = message.properties().get("belay-id").toString();
      assertThat(ingressOutput).contains(id).doesNotContain("NoClassDefFound", "SLF4J");
      assertThat(azure.getDelivery(EventId.parse(id).orElseThrow()).outcome()).isEqualTo("stored");
    }
  }

  /**
   * Replaces the Functions runtime. With no arguments it invokes the ingress; otherwise it invokes
   * the worker, with the arguments as message properties.
   */
  static final class FakeFunctionsHost {
    public static void main(String[] arguments) throws InterruptedException {
      if (arguments.length == 0) {
        System.out.println(
            FakeHostResponse.getBodyText(
                new IngressFunctions()
                    .receive(
                        HmacRequestFactory.createRequest(
                            HmacRequestFactory.formatEventBody("1", "a")))));
      } else {
        var properties = new HashMap<String, Object>();
        Stream.of(arguments)
            .map(pair -> pair.split("=", 2))
            .forEach(pair -> properties.put(pair[0], pair[1]));
        new WorkerFunctions().work(new byte[0], properties);
      }
      Runtime.getRuntime().halt(0);
    }
  }

  private String invokeFunction(
      String appName, String functionName, Map<String, String> settings, List<String> arguments)
      throws Exception {
    Path bundleDirectory = extractBundle(appName);
    assertThat(bundleDirectory.resolve("host.json")).exists();
    assertThat(bundleDirectory.resolve(functionName).resolve("function.json")).exists();
    String classPath =
        String.join(
            File.pathSeparator,
            bundleDirectory.resolve("belay-azure.jar").toString(),
            bundleDirectory.resolve("lib") + File.separator + "*",
            getCodeSourcePath(HttpRequestMessage.class),
            getCodeSourcePath(FakeFunctionsHost.class));
    var command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classPath,
                FakeFunctionsHost.class.getName()));
    command.addAll(arguments);
    Path logFile = directory.resolve(appName + ".log");
    var processBuilder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(logFile.toFile());
    processBuilder.environment().putAll(settings);
    Process process = processBuilder.start();
    try {
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
      assertThat(process.exitValue()).as(Files.readString(logFile)).isZero();
      return Files.readString(logFile);
    } finally {
      process.destroyForcibly();
    }
  }

  private Path extractBundle(String appName) throws IOException {
    Path bundleDirectory = directory.resolve(appName);
    try (FileSystem zip =
            FileSystems.newFileSystem(Path.of("target/belay-azure-" + appName + ".zip"));
        Stream<Path> entries = Files.walk(zip.getPath("/"))) {
      for (Path entry : entries.toList()) {
        Files.copy(entry, bundleDirectory.resolve(entry.toString().substring(1)));
      }
    }
    return bundleDirectory;
  }

  private static String getCodeSourcePath(Class<?> type) throws URISyntaxException {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }
}
