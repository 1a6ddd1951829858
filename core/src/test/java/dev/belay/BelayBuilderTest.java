package dev.belay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.model.Headers;
import dev.belay.model.Request;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BelayBuilderTest {
  @TempDir Path tempDirectory;

  private BelayBuilder createBuilder() {
    return Belay.builder().set("database", tempDirectory).handler("orders", _ -> null);
  }

  private static Request createRequestWithToken(String token) {
    return Request.post(Headers.of("X-Token", token), new byte[0]);
  }

  @Test
  void misspelledHandlerNameErrorSuggestsNearestName() {
    assertThatThrownBy(() -> createBuilder().destination("odrers", OptionsBuilder::ordered).start())
        .hasMessage(
            "configuration: destinations.odrers has no url, and no handler has its name. Did you mean \"orders\"?");
  }

  @Test
  void arrayValueIsRejected() {
    assertThatThrownBy(
            () -> createBuilder().source("in", source -> source.set("secret", new char[] {'a'})))
        .hasMessageStartingWith("secret cannot be an array");
  }

  @Test
  void secretIsUsedWithoutVariableExpansion() {
    try (Belay belay =
        createBuilder()
            .source("in", source -> source.provider("token").secret("$${a}${b"))
            .start()) {
      assertThat(belay.receive("in", createRequestWithToken("$${a}${b")).status()).isEqualTo(200);
    }
  }

  @Test
  void requestAfterCloseIsRejectedWith503() {
    Belay belay =
        createBuilder().source("in", source -> source.provider("token").secret("a")).start();
    belay.close();
    for (int i = 0; i < 3; i++) {
      assertThat(belay.reception().receive("in", createRequestWithToken("a")))
          .succeedsWithin(Duration.ofSeconds(30))
          .satisfies(response -> assertThat(response.status()).isEqualTo(503));
    }
  }
}
