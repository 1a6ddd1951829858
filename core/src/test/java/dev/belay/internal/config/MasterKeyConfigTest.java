package dev.belay.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.config.ConfigException;
import dev.belay.internal.crypto.EncryptionKey;
import dev.belay.internal.crypto.Secret;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MasterKeyConfigTest {
  private static final String NEW_KEY = "/+" + "A".repeat(41) + "=";
  private static final String OLD_KEY = "b25seS1mb3ItdGVzdHMtbWFzdGVyLWtleS0wMTIzNDU=";
  private static final Map<String, String> ENVIRONMENT =
      Map.of(
          "NEW",
          NEW_KEY,
          "OLD",
          OLD_KEY,
          "COMMAS",
          NEW_KEY + ", " + OLD_KEY,
          "LINES",
          NEW_KEY + "\r\n" + OLD_KEY + "\n",
          "JSON",
          "[\"%s\",\"%s\"]".formatted(NEW_KEY, OLD_KEY));

  private static List<Secret> readKeys(String value) {
    return ConfigReader.read("master-key: " + value, Path.of("belay.yaml"), ENVIRONMENT)
        .masterKeys();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[${NEW}, ${OLD}]",
        "\n  - ${NEW}\n  - " + OLD_KEY,
        "[${NEW}, ${NEW}, ${COMMAS}]",
        "${COMMAS}",
        "${LINES}",
        "${JSON}"
      })
  void everyFormOfListGivesSameKeys(String value) {
    assertThat(readKeys(value)).containsExactly(new Secret(NEW_KEY), new Secret(OLD_KEY));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"[]", "','", "[${NEW}, hunter2]", "${NEW},hunter2", "[[${NEW}]]", "{a: b}"})
  void invalidListIsRejectedWithoutRevealingKeys(String value) {
    assertThatThrownBy(() -> readKeys(value))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("master-key")
        .hasMessageNotContainingAny("hunter2", NEW_KEY);
  }

  @Test
  void keyCountIsLimited() {
    String keys =
        Stream.generate(() -> EncryptionKey.generateKey().reveal())
            .limit(17)
            .collect(Collectors.joining(", ", "[", "]"));

    assertThatThrownBy(() -> readKeys(keys)).hasMessageContaining("17 keys, over the limit of 16");
  }
}
