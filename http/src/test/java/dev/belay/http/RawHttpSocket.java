package dev.belay.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.belay.model.Headers;
import io.netty.util.NetUtil;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;

/**
 * A socket that writes exact bytes and parses HTTP messages, for use as a test client or server.
 */
public final class RawHttpSocket implements AutoCloseable {
  /** An HTTP request or response. */
  public record RawMessage(String startLine, Headers headers, byte[] body) {
    public int getStatus() {
      return Integer.parseInt(startLine.split(" ", -1)[1]);
    }

    public String getHeader(String name) {
      return headers.getFirst(name);
    }
  }

  public final Socket underlyingSocket;
  private final InputStream input;

  public RawHttpSocket(Socket socket) throws IOException {
    this.underlyingSocket = socket;
    socket.setSoTimeout(60_000);
    socket.setTcpNoDelay(true);
    this.input = new BufferedInputStream(socket.getInputStream());
  }

  public static RawHttpSocket connect(int port) throws IOException {
    return new RawHttpSocket(new Socket(NetUtil.LOCALHOST4, port));
  }

  /** Writes {@code text} with each line feed converted to CRLF. */
  public RawHttpSocket write(String text) throws IOException {
    return write(text.replace("\n", "\r\n").getBytes(ISO_8859_1));
  }

  public RawHttpSocket write(byte[] bytes) throws IOException {
    underlyingSocket.getOutputStream().write(bytes);
    return this;
  }

  public RawMessage readMessage() throws IOException {
    return readBody(readHeaders());
  }

  public RawMessage readHeaders() throws IOException {
    String startLine = readLine();
    var headers = new ArrayList<String>();
    for (String line = readLine(); !line.isEmpty(); line = readLine()) {
      headers.addAll(List.of(line.split(": ?", 2)));
    }
    return new RawMessage(startLine, Headers.of(headers.toArray(String[]::new)), new byte[0]);
  }

  public RawMessage readBody(RawMessage message) throws IOException {
    String contentLength = message.getHeader("content-length");
    return new RawMessage(
        message.startLine,
        message.headers,
        input.readNBytes(contentLength == null ? 0 : Integer.parseInt(contentLength)));
  }

  /**
   * Waits until the peer closes the connection, and returns the number of bytes that it sent in the
   * meantime.
   */
  public long awaitClose() throws IOException {
    long byteCount = 0;
    try {
      byte[] buffer = new byte[65_536];
      for (int readCount = input.read(buffer); readCount >= 0; readCount = input.read(buffer)) {
        byteCount += readCount;
      }
      return byteCount;
    } catch (SocketException exception) {
      return byteCount;
    }
  }

  private String readLine() throws IOException {
    var line = new ByteArrayOutputStream();
    for (int nextByte = input.read(); nextByte != '\n'; nextByte = input.read()) {
      if (nextByte < 0) {
        throw new EOFException();
      }
      line.write(nextByte);
    }
    return line.toString(ISO_8859_1).stripTrailing();
  }

  @Override
  public void close() throws IOException {
    underlyingSocket.close();
  }
}
