package dev.belay.http.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.internal.concurrent.DaemonThreads;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A DNS server on loopback. It resolves names whose first label is {@code knownLabel} to 127.0.0.1,
 * and never responds to other queries.
 */
final class FakeDnsServer implements AutoCloseable {
  private static final int HEADER_BYTES = 12;
  private static final byte[] LOOPBACK_RECORD =
      HexFormat.of().parseHex("c00c000100010000003c00047f000001");

  private final DatagramSocket socket = new DatagramSocket(0, NetUtil.LOCALHOST4);
  private final Map<String, CompletableFuture<Void>> queriesByLabel = new ConcurrentHashMap<>();

  FakeDnsServer(String knownLabel) throws IOException {
    DaemonThreads.createFactory("name-server").newThread(() -> serveQueries(knownLabel)).start();
  }

  String getAddress() {
    return "127.0.0.1:" + socket.getLocalPort();
  }

  void awaitQuery(String label) throws Exception {
    getQueryFuture(label).get();
  }

  private CompletableFuture<Void> getQueryFuture(String label) {
    return queriesByLabel.computeIfAbsent(label, _ -> new CompletableFuture<>());
  }

  private void serveQueries(String knownLabel) {
    try {
      while (true) {
        var query = new DatagramPacket(new byte[512], 512);
        socket.receive(query);
        byte[] bytes = query.getData();
        String label = new String(bytes, HEADER_BYTES + 1, bytes[HEADER_BYTES], UTF_8);
        getQueryFuture(label).complete(null);
        if (label.equals(knownLabel)) {
          byte[] response = createResponse(bytes);
          socket.send(new DatagramPacket(response, response.length, query.getSocketAddress()));
        }
      }
    } catch (IOException exception) {
      socket.close();
    }
  }

  private static byte[] createResponse(byte[] query) {
    int nameEndIndex = HEADER_BYTES;
    while (query[nameEndIndex] != 0) {
      nameEndIndex += query[nameEndIndex] + 1;
    }
    boolean isIpv4Query = query[nameEndIndex + 2] == 1;
    byte[] record = isIpv4Query ? LOOPBACK_RECORD : new byte[0];
    ByteBuffer response = ByteBuffer.allocate(nameEndIndex + 5 + record.length);
    response.put(query, 0, nameEndIndex + 5).put(record);
    response.putShort(2, (short) 0x8180).putShort(6, (short) (isIpv4Query ? 1 : 0)).putInt(8, 0);
    return response.array();
  }

  @Override
  public void close() {
    socket.close();
  }
}
