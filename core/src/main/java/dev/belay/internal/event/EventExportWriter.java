package dev.belay.internal.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.model.Event;
import dev.belay.model.EventId;
import dev.belay.model.Payload;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/**
 * Writes events in the format of docs/reference/export-format.md: one JSON object per line. It
 * streams each body without copying it. Not thread-safe.
 */
public final class EventExportWriter implements AutoCloseable {
  private static final JsonFactory JSON_FACTORY =
      JsonFactory.builder().rootValueSeparator("").build();

  /** A fixed precision makes times sort as text, and lets query engines detect their type. */
  private static final DateTimeFormatter TIME_FORMAT =
      new DateTimeFormatterBuilder().appendInstant(3).toFormatter();

  private static final int DECODE_BUFFER_CHARS = 4096;

  private final JsonGenerator generator;
  private final CharsetDecoder decoder = UTF_8.newDecoder();
  private final CharBuffer decodeBuffer = CharBuffer.allocate(DECODE_BUFFER_CHARS);

  /** Creates a writer that closes {@code output} when it is closed. */
  public EventExportWriter(OutputStream output) {
    generator = JSON_FACTORY.createGenerator(ObjectWriteContext.empty(), output);
  }

  /**
   * Writes one line.
   *
   * @throws tools.jackson.core.exc.JacksonIOException if the output stream fails
   */
  public void writeEvent(EventId id, Event event) {
    Payload payload = event.payload();
    generator.writeStartObject();
    writeText("id", id.toString());
    writeText("source", event.source());
    writeText("tenant", event.tenant());
    writeText("type", event.type());
    writeText("key", event.key());
    writeText("provider_event_id", event.providerEventId());
    writeTime("received_at", event.receivedAt());
    writeTime("occurred_at", event.occurredAt());
    writeText("method", payload.method());
    writeText("path", payload.path().isEmpty() ? null : payload.path());
    writeText("query", payload.query());
    generator.writeArrayPropertyStart("headers");
    payload
        .headers()
        .forEach((name, value) -> {
          generator.writeStartObject();
          writeText("name", name);
          writeText("value", value);
          generator.writeEndObject();
        });
    generator.writeEndArray();
    writeBody(payload.body());
    generator.writeEndObject().writeRaw('\n');
  }

  /** Passes the lines that were written to the output stream. */
  public void flush() {
    generator.flush();
  }

  @Override
  public void close() {
    generator.close();
  }

  /** Both properties are always written, so that every line has the same schema. */
  private void writeBody(byte[] body) {
    if (isText(body)) {
      generator.writeName("body").writeUTF8String(body, 0, body.length);
      generator.writeNullProperty("body_base64");
    } else {
      generator.writeNullProperty("body").writeBinaryProperty("body_base64", body);
    }
  }

  /** Replaces an unpaired surrogate with "?", because strict parsers reject the whole line. */
  private void writeText(String name, @Nullable String value) {
    if (value == null) {
      generator.writeNullProperty(name);
    } else {
      byte[] bytes = value.getBytes(UTF_8);
      generator.writeName(name).writeUTF8String(bytes, 0, bytes.length);
    }
  }

  private void writeTime(String name, @Nullable Instant time) {
    writeText(name, time == null ? null : TIME_FORMAT.format(time));
  }

  /** Returns whether {@code body} is UTF-8 with no C0 control character but tab, LF and CR. */
  private boolean isText(byte[] body) {
    for (byte value : body) {
      if (value >= 0 && value < ' ' && value != '\t' && value != '\n' && value != '\r') {
        return false;
      }
    }
    decoder.reset();
    ByteBuffer input = ByteBuffer.wrap(body);
    CoderResult result;
    do {
      result = decoder.decode(input, decodeBuffer.clear(), true);
    } while (result.isOverflow());
    return !result.isError();
  }
}
