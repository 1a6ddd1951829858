package dev.belay.azure;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.azure.functions.HttpResponseMessage;
import com.microsoft.azure.functions.annotation.FunctionName;
import com.microsoft.azure.functions.annotation.HttpTrigger;
import com.microsoft.azure.functions.annotation.ServiceBusQueueTrigger;
import com.microsoft.azure.functions.annotation.TimerTrigger;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Checks that the JSON files match the annotations, since the host reads only the files. */
class FunctionFilesTest {
  private static final Path APPS_DIRECTORY = Path.of("src/functions");
  private static final JsonMapper JSON = JsonMapper.shared();
  private static final Map<Class<?>, String> BINDING_TYPES =
      Map.of(
          HttpTrigger.class, "httpTrigger",
          TimerTrigger.class, "timerTrigger",
          ServiceBusQueueTrigger.class, "serviceBusTrigger");

  @ParameterizedTest
  @CsvSource({
    "ingress, dev.belay.azure.IngressFunctions",
    "worker, dev.belay.azure.WorkerFunctions"
  })
  void functionJsonMatchesAnnotations(String appName, Class<?> functionClass) throws Exception {
    var expected = new HashMap<String, JsonNode>();
    for (Method method : functionClass.getMethods()) {
      if (method.isAnnotationPresent(FunctionName.class)) {
        expected.put(
            method.getAnnotation(FunctionName.class).value(), createExpectedFunctionJson(method));
      }
    }
    var actual = new HashMap<String, JsonNode>();
    try (Stream<Path> directories = Files.list(APPS_DIRECTORY.resolve(appName))) {
      directories
          .filter(Files::isDirectory)
          .forEach(directory ->
              actual.put(
                  directory.getFileName().toString(),
                  JSON.readTree(directory.resolve("function.json"))));
    }

    assertThat(actual).hasSize(3).isEqualTo(expected);
  }

  @Test
  void hostJsonMatchesFunctionRequirements() {
    JsonNode ingress = JSON.readTree(APPS_DIRECTORY.resolve("ingress/host.json"));
    JsonNode worker = JSON.readTree(APPS_DIRECTORY.resolve("worker/host.json"));
    JsonNode trigger = worker.at("/extensions/serviceBus");

    // Signed URLs are inferred as /in/SOURCE, and the gateway calls /bytes/SOURCE.
    assertThat(ingress.at("/extensions/http/routePrefix").stringValue()).isEmpty();
    assertThat(trigger.get("autoCompleteMessages").booleanValue()).isTrue();
    assertThat(trigger.get("prefetchCount").intValue()).isZero();
    assertThat(parseTimeSpan(trigger.get("maxAutoLockRenewalDuration")))
        .isGreaterThanOrEqualTo(parseTimeSpan(worker.get("functionTimeout")))
        .isGreaterThan(InPlaceRetrier.RETRY_TIMEOUT.multipliedBy(2));
  }

  @Test
  void terraformDefinesEverySettingThatFunctionsRead() throws IOException {
    String templates =
        Files.readString(Path.of("../deploy/azure/functions.tf"))
            + Files.readString(Path.of("../deploy/azure/secrets.tf"));
    var settingNames = new TreeSet<String>();
    try (Stream<Path> files = Files.list(Path.of("src/main/java/dev/belay/azure"))) {
      for (Path file : files.toList()) {
        Pattern.compile("BELAY_[A-Z_]+")
            .matcher(Files.readString(file))
            .results()
            .forEach(name -> settingNames.add(name.group()));
      }
    }

    assertThat(settingNames)
        .isNotEmpty()
        .allSatisfy(name -> assertThat(templates).containsPattern(name + " += "));
    assertThat(templates)
        .contains("AzureWebJobs_work_Disabled", "AzureWebJobs_workInSessions_Disabled");
  }

  private static Duration parseTimeSpan(JsonNode text) {
    return Duration.ofSeconds(LocalTime.parse(text.stringValue()).toSecondOfDay());
  }

  private static JsonNode createExpectedFunctionJson(Method method)
      throws ReflectiveOperationException {
    Annotation trigger = method.getParameterAnnotations()[0][0];
    var binding =
        new HashMap<String, Object>(
            Map.of("type", BINDING_TYPES.get(trigger.annotationType()), "direction", "in"));
    for (Method attribute : trigger.annotationType().getDeclaredMethods()) {
      Object value = attribute.invoke(trigger);
      if (!value.equals("") && !(value instanceof Object[] array && array.length == 0)) {
        binding.put(attribute.getName(), value);
      }
    }
    var bindings = new ArrayList<Object>(List.of(binding));
    if (method.getReturnType() == HttpResponseMessage.class) {
      bindings.add(Map.of("type", "http", "direction", "out", "name", "$return"));
    }
    return JSON.valueToTree(
        Map.of(
            "scriptFile",
            "../belay-azure.jar",
            "entryPoint",
            method.getDeclaringClass().getName() + "." + method.getName(),
            "bindings",
            bindings));
  }
}
