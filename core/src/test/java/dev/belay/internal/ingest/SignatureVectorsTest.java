package dev.belay.internal.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.Answer;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SignatureVectorsTest {
  /** The SDKs reject these timestamps, which are within the tolerance of Belay's presets. */
  private static final Set<String> WIDER_TOLERANCE_CASES =
      Set.of(
          "paddle window_edge_outside",
          "linear window_edge_outside",
          "linear stale_body_fresh_header",
          "slack window_edge_outside",
          "slack stale_timestamp",
          "hubspot window_edge_outside",
          "hubspot stale_timestamp",
          "twitch stale_timestamp");

  @ParameterizedTest
  @MethodSource("dev.belay.internal.ingest.SignatureTestVector#loadAll")
  void presetVerificationMatchesProviderSdk(SignatureTestVector vector) {
    IngestFixture fixture = vector.createFixture();
    Answer response = fixture.sendRequest(vector.toRequest());

    if (!vector.json().get("valid").asBoolean()
        && !WIDER_TOLERANCE_CASES.contains(vector.toString())) {
      assertThat(response.status()).isEqualTo(401);
      assertThat(fixture.storedEvents).isEmpty();
      assertThat(fixture.getLastRejection().detail()).doesNotContain(vector.getText("secret"));
      return;
    }
    assertThat(fixture.rejections).isEmpty();
    assertThat(response.status()).isIn(200, 204);
    assertThat(fixture.storedEvents.isEmpty())
        .isEqualTo(vector.getText("case").contains("handshake"));
    if (vector.getText("event_id") != null) {
      assertThat(fixture.storedEvents.getFirst().event().providerEventId())
          .isEqualTo(vector.getText("event_id"));
    }
    if (vector.getText("event_type") != null) {
      assertThat(fixture.storedEvents.getFirst().event().type())
          .isEqualTo(vector.getText("event_type"));
    }
    if (fixture.storedEvents.size() == 1) {
      assertThat(fixture.getLastEvent().payload().body()).isEqualTo(vector.toRequest().body());
    }
  }
}
