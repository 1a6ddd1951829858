package dev.belay.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.text.CountFormat;
import dev.belay.server.http.UrlEncoding;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Downloads an export in constant memory. It asks for progress lines, and removes them: only the
 * last one proves that the export is complete, whatever a proxy does with a broken response.
 */
public final class ExportDownload {
  private static final byte[] EVENT_PREFIX = "{\"id\":".getBytes(UTF_8);
  private static final int MAX_PROGRESS_LINE_BYTES = 4096;
  private static final int BUFFER_BYTES = 64 << 10;

  private final OutputStream output;
  private final Consumer<JsonNode> progressListener;

  /** The start of the current line, until it is known to be an event. */
  private final ByteArrayOutputStream lineStart = new ByteArrayOutputStream();

  private boolean isInEvent;
  private long eventCount;
  private @Nullable JsonNode lastProgress;

  private ExportDownload(OutputStream output, Consumer<JsonNode> progressListener) {
    this.output = output;
    this.progressListener = progressListener;
  }

  /**
   * Writes the events that match {@code filters} to {@code output}, and returns the final progress.
   *
   * @throws IOException if {@code output} fails
   * @throws CommandException if the export is rejected or incomplete
   */
  public static JsonNode downloadEvents(
      AdminClient adminClient,
      Map<String, String> filters,
      OutputStream output,
      Consumer<JsonNode> progressListener)
      throws IOException {
    var query = new LinkedHashMap<>(filters);
    query.put("progress", "true");
    try (InputStream input =
        adminClient.openStream(UrlEncoding.buildUrl("/export", query)).body()) {
      return new ExportDownload(output, progressListener).copyEvents(input);
    }
  }

  private JsonNode copyEvents(InputStream input) throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    while (lastProgress == null || !lastProgress.path("done").asBoolean(false)) {
      int length = readBytes(input, buffer);
      for (int offset = 0; offset < length; ) {
        offset =
            isInEvent ? copyEventBytes(buffer, offset, length) : appendToLineStart(buffer, offset);
      }
      output.flush();
    }
    if (lastProgress.path("exported_count").asLong(-1) != eventCount) {
      throw createIncompleteException("the server sent another number of events");
    }
    return lastProgress;
  }

  private int readBytes(InputStream input, byte[] buffer) {
    try {
      int length = input.read(buffer);
      if (length < 0) {
        throw createIncompleteException("the response ended early");
      }
      return length;
    } catch (IOException exception) {
      throw createIncompleteException(
          "the connection failed (" + CommandException.describeCause(exception) + ")");
    }
  }

  /** Returns the offset after the bytes that it has consumed. */
  private int copyEventBytes(byte[] buffer, int offset, int length) throws IOException {
    int end = offset;
    while (end < length && isInEvent) {
      isInEvent = buffer[end++] != '\n';
    }
    output.write(buffer, offset, end - offset);
    eventCount += isInEvent ? 0 : 1;
    return end;
  }

  private int appendToLineStart(byte[] buffer, int offset) throws IOException {
    lineStart.write(buffer[offset]);
    if (lineStart.size() == EVENT_PREFIX.length
        && Arrays.equals(lineStart.toByteArray(), EVENT_PREFIX)) {
      lineStart.writeTo(output);
      lineStart.reset();
      isInEvent = true;
    } else if (buffer[offset] == '\n' || lineStart.size() > MAX_PROGRESS_LINE_BYTES) {
      lastProgress = parseProgress(lineStart.toByteArray());
      lineStart.reset();
      progressListener.accept(lastProgress);
    }
    return offset + 1;
  }

  private JsonNode parseProgress(byte[] line) {
    try {
      return JsonMapper.shared().readTree(line).required("progress");
    } catch (JacksonException _) {
      throw createIncompleteException("the response is not an export");
    }
  }

  private CommandException createIncompleteException(String cause) {
    return CommandException.ofFailure(
        "the export is incomplete, because %s after %s. See the server's log, and run it again."
            .formatted(cause, CountFormat.format(eventCount, "event", "events")));
  }
}
