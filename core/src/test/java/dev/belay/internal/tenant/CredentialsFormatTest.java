package dev.belay.internal.tenant;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** Pins the JSON format of the credentials that are stored, encrypted, in each endpoint's row. */
class CredentialsFormatTest {
  @Test
  void storedJsonIsUnchanged() {
    String storedJson =
        """
        {"keys":[{"text":"new","expiresAt":null},{"text":"old","expiresAt":5}],"headers":{"X-Team":"a"}}\
        """;
    var value =
        new EndpointCredentials(
            List.of(
                new EndpointCredentials.Key("new", null), new EndpointCredentials.Key("old", 5L)),
            Map.of("X-Team", "a"),
            null);

    assertThat(JsonMapper.shared().writeValueAsString(value)).isEqualTo(storedJson);
    assertThat(JsonMapper.shared().readValue(storedJson, EndpointCredentials.class))
        .isEqualTo(value);
  }
}
