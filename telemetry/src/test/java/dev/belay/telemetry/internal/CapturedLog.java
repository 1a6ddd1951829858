package dev.belay.telemetry.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** An {@link AsyncLogWriter} whose output is captured in memory for assertions. */
final class CapturedLog implements AutoCloseable {
  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
  final AsyncLogWriter writer;

  CapturedLog(boolean json) {
    writer = AsyncLogWriter.start(new PrintStream(buffer), json);
  }

  List<String> getLines() {
    return buffer.toString(UTF_8).lines().toList();
  }

  List<JsonNode> parseJsonLines() {
    return getLines().stream().map(JsonMapper.shared()::readTree).toList();
  }

  @Override
  public void close() {
    writer.close();
  }
}
