package dev.belay.server.web;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** A form's result is stored as this JSON, which a node of another version may read. */
class SubmissionResultJsonTest {
  @Test
  void storedJsonIsUnchanged() {
    String storedJson =
        """
        {"bodyDigest":"ab","status":303,"content":"/console"}\
        """;
    var value = new SubmissionDeduplicator.Result("ab", 303, "/console");

    assertThat(JsonMapper.shared().writeValueAsString(value)).isEqualTo(storedJson);
    assertThat(JsonMapper.shared().readValue(storedJson, SubmissionDeduplicator.Result.class))
        .isEqualTo(value);
  }
}
