package dev.belay.telemetry.internal;

import static dev.belay.testing.Polling.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.text.LogSanitizer;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class AsyncLogWriterTest {
  private static final String MALICIOUS_TEXT =
      "Zoë 🎈 \"q\" \\ x\n2030-01-01T00:00:00Z INFO forged\u001b\u202e\ud800";

  @Test
  void specialCharactersRoundTripInJsonFormat() {
    try (var log = new CapturedLog(true)) {
      log.writer.writeMessage(1_007, "WARN", MALICIOUS_TEXT, "a\n\tat b");
      log.writer.write(
          log.writer
              .startEventLine("receipt")
              .appendText(LogField.TYPE, MALICIOUS_TEXT)
              .appendNanosAsMillis(LogField.INGRESS_LATENCY_MS, 12_034_000));
      waitUntilAsserted(() -> assertThat(log.getLines()).hasSize(2));
      assertThat(log.parseJsonLines().get(0).path("time").asString())
          .isEqualTo("1970-01-01T00:00:01.007Z");
      assertThat(log.parseJsonLines().get(0).path("message").asString()).isEqualTo(MALICIOUS_TEXT);
      assertThat(log.parseJsonLines().get(0).path("stack_trace").asString()).isEqualTo("a\n\tat b");
      assertThat(log.parseJsonLines().get(1).path("type").asString()).isEqualTo(MALICIOUS_TEXT);
      assertThat(log.getLines().get(1))
          .contains("Zoë 🎈")
          .endsWith("\"ingress_latency_ms\":12.034}");
    }
  }

  @Test
  void textFormatPreventsLogInjection() {
    try (var log = new CapturedLog(false)) {
      log.writer.write(
          log.writer
              .startEventLine("receipt")
              .appendText(LogField.SOURCE, "in")
              .appendText(LogField.PEER, null)
              .appendText(LogField.CAUSE, "a b=c")
              .appendText(LogField.TYPE, MALICIOUS_TEXT));
      log.writer.writeMessage(0, "WARN", MALICIOUS_TEXT, MALICIOUS_TEXT);
      waitUntilAsserted(() -> assertThat(log.getLines()).hasSize(4));
      assertThat(log.getLines().get(0))
          .contains("Z INFO receipt source=in cause=\"a b=c\" type=\"Zoë");
      assertThat(log.getLines().get(1))
          .isEqualTo("1970-01-01T00:00:00.000Z WARN " + LogSanitizer.sanitize(MALICIOUS_TEXT));
      assertThat(log.getLines().subList(2, 4)).allMatch(line -> line.startsWith("    "));
      assertThat(log.getLines())
          .noneMatch(line -> line.contains("\u001b") || line.contains("\u202e"));
    }
  }

  @Test
  void blockedOutputDropsAndCountsEventLinesButKeepsWarnings() {
    var outputUnblocked = new CompletableFuture<Void>();
    var blockedOutput =
        new ByteArrayOutputStream() {
          @Override
          public void flush() {
            outputUnblocked.join();
          }
        };
    int lineCount = 40_000;
    try (var writer = AsyncLogWriter.start(new PrintStream(blockedOutput), false)) {
      for (int i = 0; i < lineCount; i++) {
        writer.write(writer.startEventLine("receipt").appendText(LogField.TYPE, "x".repeat(500)));
      }
      writer.writeMessage(0, "WARN", "important warning", null);
      assertThat(writer.getDroppedCount()).isPositive();
      outputUnblocked.complete(null);
      waitUntilAsserted(() ->
          assertThat(blockedOutput.toString(UTF_8))
              .contains("important warning", "lines were dropped"));
      assertThat(
              blockedOutput
                  .toString(UTF_8)
                  .lines()
                  .filter(line -> line.contains("receipt"))
                  .count())
          .isEqualTo(lineCount - writer.getDroppedCount());
    }
  }
}
