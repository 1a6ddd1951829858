package dev.belay.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/**
 * The HTTP server of all destinations. A request's path names the {@link DeliveryAuditLog} that
 * handles it.
 */
final class FaultRunReceiver implements AutoCloseable {
  private static final Pattern SERIAL_PATTERN = Pattern.compile("\"serial\":(\\d+)");

  /** A connection is closed after a request larger than this size, to free its buffer. */
  private static final int MAX_KEEP_ALIVE_BYTES = 1 << 20;

  /** A received request. The keys of {@code headers} are in lower case. */
  record Request(Map<String, String> headers, byte[] body) {
    /** Returns an empty string for a missing header. */
    String getHeader(String name) {
      return headers.getOrDefault(name, "");
    }

    /** Returns the number that the sender put in the body, or -1 if it has none. */
    int parseSerial() throws IOException {
      var raw = new ByteArrayInputStream(body);
      try (var in = getHeader("content-encoding").equals("gzip") ? new GZIPInputStream(raw) : raw) {
        Matcher serialMatcher = SERIAL_PATTERN.matcher(new String(in.readNBytes(100), ISO_8859_1));
        return serialMatcher.find() ? Integer.parseInt(serialMatcher.group(1)) : -1;
      }
    }
  }

  private final ServerSocketChannel server =
      ServerSocketChannel.open()
          .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1024);
  private final ExecutorService executor = Executors.newCachedThreadPool();
  private final Set<SocketChannel> connections = ConcurrentHashMap.newKeySet();
  private final Map<String, DeliveryAuditLog> auditLogsByPath = new HashMap<>();

  FaultRunReceiver(List<DeliveryAuditLog> auditLogs) throws IOException {
    auditLogs.forEach(auditLog -> auditLogsByPath.put("/" + auditLog.destination, auditLog));
    executor.execute(this::acceptConnections);
  }

  int getPort() {
    return server.socket().getLocalPort();
  }

  void closeConnections() throws IOException {
    for (SocketChannel connection : List.copyOf(connections)) {
      connection.close();
    }
  }

  private void acceptConnections() {
    try {
      while (true) {
        SocketChannel connection =
            server.accept().setOption(StandardSocketOptions.TCP_NODELAY, true);
        executor.execute(() -> serveConnection(connection));
      }
    } catch (IOException | RejectedExecutionException _) {
      executor.shutdownNow();
    }
  }

  private void serveConnection(SocketChannel connection) {
    connections.add(connection);
    var codec = new MinimalHttpCodec(connection, null);
    try (connection) {
      while (true) {
        codec.readMessages((message, bodyStart, bodyEnd) -> {
          boolean closeAfterResponse = bodyEnd > MAX_KEEP_ALIVE_BYTES;
          String response =
              "HTTP/1.1 "
                  + handleRequest(message, bodyStart, bodyEnd)
                  + " -\r\nContent-Length: 0\r\n"
                  + (closeAfterResponse ? "Connection: close\r\n\r\n" : "\r\n");
          codec.write(response.getBytes(ISO_8859_1));
          if (closeAfterResponse) {
            connection.close();
          }
        });
      }
    } catch (IOException _) {
      connections.remove(connection);
    }
  }

  private int handleRequest(byte[] message, int bodyStart, int bodyEnd) throws IOException {
    List<String> lines = new String(message, 0, bodyStart - 4, ISO_8859_1).lines().toList();
    var headers = new HashMap<String, String>();
    for (String line : lines.subList(1, lines.size())) {
      int colonIndex = line.indexOf(':');
      headers.put(
          line.substring(0, colonIndex).toLowerCase(Locale.ROOT),
          line.substring(colonIndex + 1).strip());
    }
    DeliveryAuditLog auditLog =
        requireNonNull(auditLogsByPath.get(lines.getFirst().split(" ", 3)[1]));
    return auditLog.handleRequest(
        new Request(headers, Arrays.copyOfRange(message, bodyStart, bodyEnd)));
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
