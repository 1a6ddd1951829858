package dev.belay.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Buffers UTF-8 JSON for standard output. Unlike a {@code PrintStream}, it throws if a write fails.
 * On a terminal, it escapes non-ASCII characters, so that untrusted text cannot inject control
 * sequences.
 */
public final class JsonStandardOutput extends OutputStream {
  private static final int DELETE_CHARACTER = 0x7f;

  private final CommandContext context;
  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();

  /** A run of non-ASCII bytes, which may end inside a character. */
  private final ByteArrayOutputStream unescapedBytes = new ByteArrayOutputStream();

  public JsonStandardOutput(CommandContext context) {
    this.context = context;
  }

  @Override
  public void write(int value) {
    if (!context.isTerminal()) {
      buffer.write(value);
      return;
    }
    boolean isContinuationByte = (value & 0xc0) == 0x80;
    if (!isContinuationByte && unescapedBytes.size() > 0) {
      unescapedBytes
          .toString(UTF_8)
          .chars()
          .forEach(character -> buffer.writeBytes("\\u%04x".formatted(character).getBytes(UTF_8)));
      unescapedBytes.reset();
    }
    ((value & 0xff) < DELETE_CHARACTER ? buffer : unescapedBytes).write(value);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    if (context.isTerminal()) {
      super.write(bytes, offset, length);
    } else {
      buffer.write(bytes, offset, length);
    }
  }

  @Override
  public void flush() throws IOException {
    buffer.writeTo(context.out());
    buffer.reset();
    if (context.out().checkError()) {
      throw new IOException("the pipe is closed or the disk is full");
    }
  }
}
