package dev.belay.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A minimal HTTP/1.1 reader and writer, which uses less CPU than the server under test. */
final class MinimalHttpCodec {
  private static final byte[] HEADERS_TERMINATOR = "\r\n\r\n".getBytes(ISO_8859_1);

  /**
   * Receives one complete message, whose body is the range from {@code bodyStart} to {@code
   * bodyEnd}.
   */
  interface MessageHandler {
    void handleMessage(byte[] message, int bodyStart, int bodyEnd) throws IOException;
  }

  private final SocketChannel channel;
  private final @Nullable SelectionKey selectionKey;
  private ByteBuffer readBuffer = ByteBuffer.allocate(16 * 1024);
  private ByteBuffer writeBuffer = ByteBuffer.allocate(0);

  /** If {@code selectionKey} is null, {@code channel} must be in blocking mode. */
  MinimalHttpCodec(SocketChannel channel, @Nullable SelectionKey selectionKey) {
    this.channel = channel;
    this.selectionKey = selectionKey;
  }

  /** Reads from the channel once, and passes each complete message to {@code handler}. */
  void readMessages(MessageHandler handler) throws IOException {
    if (!readBuffer.hasRemaining()) {
      readBuffer = ByteBuffer.allocate(readBuffer.capacity() * 2).put(readBuffer.flip());
    }
    if (channel.read(readBuffer) < 0) {
      throw new EOFException();
    }
    byte[] bytes = readBuffer.array();
    for (int headersEnd;
        (headersEnd = indexOf(bytes, 0, readBuffer.position(), HEADERS_TERMINATOR)) >= 0; ) {
      String contentLength = findHeader(bytes, headersEnd + 2, "content-length");
      int bodyEnd = headersEnd + 4 + (contentLength == null ? 0 : Integer.parseInt(contentLength));
      if (bodyEnd > readBuffer.position()) {
        return;
      }
      handler.handleMessage(bytes, headersEnd + 4, bodyEnd);
      readBuffer.flip().position(bodyEnd);
      readBuffer.compact();
    }
  }

  void write(byte[] bytes) throws IOException {
    writeBuffer = ByteBuffer.wrap(bytes);
    flush();
  }

  void flush() throws IOException {
    channel.write(writeBuffer);
    if (selectionKey != null) {
      selectionKey.interestOps(
          writeBuffer.hasRemaining() ? SelectionKey.OP_WRITE : SelectionKey.OP_READ);
    }
  }

  void close() throws IOException {
    channel.close();
  }

  static @Nullable String findHeader(byte[] message, int headersEnd, String lowerCaseName) {
    String headers = new String(message, 0, headersEnd, ISO_8859_1).toLowerCase(Locale.ROOT);
    int headerIndex = headers.indexOf("\n" + lowerCaseName + ":");
    return headerIndex < 0
        ? null
        : headers
            .substring(headerIndex + lowerCaseName.length() + 2, headers.indexOf('\r', headerIndex))
            .trim();
  }

  static int indexOf(byte[] bytes, int fromIndex, int toIndex, byte[] pattern) {
    for (int i = fromIndex; i + pattern.length <= toIndex; i++) {
      if (bytes[i] == pattern[0]
          && Arrays.equals(bytes, i, i + pattern.length, pattern, 0, pattern.length)) {
        return i;
      }
    }
    return -1;
  }
}
