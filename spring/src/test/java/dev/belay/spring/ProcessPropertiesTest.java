package dev.belay.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

class ProcessPropertiesTest {
  private final ConfigurableEnvironment environment = new AbstractEnvironment() {};
  private final List<String> errors = new ArrayList<>();

  /**
   * Sets {@code name} as an environment variable if it starts with {@code BELAY}, and otherwise as
   * a system property.
   */
  private Map<String, Object> readTreeWithProperty(String name) {
    Map<String, Object> values = Map.of(name, "value");
    environment
        .getPropertySources()
        .addFirst(
            name.startsWith("BELAY")
                ? new SystemEnvironmentPropertySource("systemEnvironment", values)
                : new MapPropertySource("systemProperties", values));
    return PropertyTreeReader.read(environment, List.of(), errors);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "belay.version",
        "belay.home",
        "belay.test.skip",
        "belay.database.url",
        "belay.admin.token",
        "BELAY_VERSION",
        "BELAY_PORT",
        "BELAY_SERVICE_HOST",
        "BELAY_DATABASE_URL",
        "BELAY_DATABASE_HOST",
        "BELAY_ADMIN_TOKEN",
        "BELAY_DESTINATION",
        "BELAY_ENABLED",
        "BELAY_CONFIG"
      })
  void unknownNameIsIgnored(String name) {
    assertThat(readTreeWithProperty(name)).isEmpty();
    assertThat(errors).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "belay.retenton, retention",
    "belay.dedupe.window, dedupe-window",
    "belay.database-scheme, database-schema",
    "belay.sorces.psp.secret, sources",
    "BELAY_RETENTON, retention",
    "BELAY_MASTER_KYE, master-key",
    "BELAY_SOURCE_PSP_SECRET, sources"
  })
  void nearMatchIsReported(String name, String key) {
    assertThat(readTreeWithProperty(name)).isEmpty();
    assertThat(errors).containsExactly(name + " is not a known key. Did you mean \"" + key + "\"?");
  }

  @ParameterizedTest
  @ValueSource(strings = {"belay.database-schema", "belay.databaseSchema", "BELAY_DATABASE_SCHEMA"})
  void knownKeyIsRead(String name) {
    assertThat(readTreeWithProperty(name)).isEqualTo(Map.of("database-schema", "value"));
    assertThat(errors).isEmpty();
  }

  @Test
  void variableUsedByPlaceholderIsNotReportedAsMisspelled() {
    environment
        .getPropertySources()
        .addLast(
            new MapPropertySource(
                "file", Map.of("belay.sources.psp.secret", "${BELAY_SOURCE_SECRET}")));
    assertThat(readTreeWithProperty("BELAY_SOURCE_SECRET"))
        .isEqualTo(Map.of("sources", Map.of("psp", Map.of("secret", "value"))));
    assertThat(errors).isEmpty();
  }

  @Test
  void unknownKeyInFileReachesValidator() {
    environment
        .getPropertySources()
        .addLast(new MapPropertySource("file", Map.of("belay.colour", "red")));
    assertThat(readTreeWithProperty("belay.version")).isEqualTo(Map.of("colour", "red"));
  }
}
