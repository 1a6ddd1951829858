package dev.belay.harness;

import static org.assertj.core.api.Assertions.assertThat;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The exit code and the output of a command. */
public record CommandResult(int exitCode, String stdout, String stderr) {
  /** Asserts that the exit code is 0, and returns standard output. */
  public String assertSuccess() {
    assertThat(exitCode).as(stdout + stderr).isZero();
    return stdout;
  }

  public JsonNode assertSuccessAndParseJson() {
    return JsonMapper.shared().readTree(assertSuccess());
  }

  /**
   * Asserts that the command exited with {@code expectedExitCode} and printed no stack trace, and
   * returns standard error.
   */
  public String assertFailure(int expectedExitCode) {
    assertThat(exitCode).as(stdout + stderr).isEqualTo(expectedExitCode);
    assertThat(stderr).doesNotContain("Exception");
    return stderr;
  }
}
