package dev.belay.cli.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.belay.model.Headers;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.CodecException;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseDecoder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.util.Locale;
import java.util.Set;

/**
 * A request that is sent exactly as specified. The JDK's clients cannot do that: they reject PATCH
 * or some queries, and add, drop and reorder headers.
 */
public record VerbatimRequest(String method, String pathAndQuery, Headers headers, byte[] body) {
  private static final int MAX_RESPONSE_BYTES = 1 << 20;
  private static final int READ_TIMEOUT_MILLIS = 60_000;
  private static final Set<String> FRAMING_HEADERS =
      Set.of("connection", "content-length", "expect", "transfer-encoding");

  /** Sends this request on a new connection, and reads the whole response. */
  public ListenerResponse sendTo(ListenerClient listener) {
    URI baseUrl = URI.create(listener.baseUrl());
    try (Socket socket = connect(listener, baseUrl)) {
      try {
        OutputStream output = socket.getOutputStream();
        output.write(formatHead(baseUrl).getBytes(ISO_8859_1));
        output.write(body);
        output.flush();
      } catch (SocketException _) {
        // A server that rejects a large body may close the connection, after its response.
      }
      return parseResponse(listener, socket.getInputStream().readNBytes(MAX_RESPONSE_BYTES));
    } catch (IOException exception) {
      throw listener.createConnectionException(exception);
    }
  }

  private String formatHead(URI baseUrl) {
    var head =
        new StringBuilder(
            "%s %s%s HTTP/1.1\r\n".formatted(method, baseUrl.getRawPath(), pathAndQuery));
    (headers.getFirst("Host") == null
            ? Headers.of("Host", baseUrl.getRawAuthority())
            : Headers.NONE)
        .append(headers.without(name -> FRAMING_HEADERS.contains(name.toLowerCase(Locale.ROOT))))
        .append(Headers.of("Content-Length", Integer.toString(body.length), "Connection", "close"))
        .forEach((name, value) -> head.append(name).append(": ").append(value).append("\r\n"));
    return head.append("\r\n").toString();
  }

  private static Socket connect(ListenerClient listener, URI baseUrl) throws IOException {
    boolean usesTls = baseUrl.getScheme().equalsIgnoreCase("https");
    int port = baseUrl.getPort() >= 0 ? baseUrl.getPort() : usesTls ? 443 : 80;
    var socket = new Socket(Proxy.NO_PROXY);
    try {
      socket.connect(
          new InetSocketAddress(baseUrl.getHost(), port), ListenerClient.CONNECT_TIMEOUT_MILLIS);
      socket.setSoTimeout(READ_TIMEOUT_MILLIS);
      socket.setTcpNoDelay(true);
      return usesTls
          ? CertificatePinner.startTls(socket, baseUrl.getHost(), listener.pinnedTls())
          : socket;
    } catch (IOException | RuntimeException exception) {
      try (socket) {
        throw exception;
      }
    }
  }

  private static ListenerResponse parseResponse(ListenerClient listener, byte[] bytes)
      throws IOException {
    var decoder =
        new EmbeddedChannel(
            new HttpResponseDecoder(), new HttpObjectAggregator(MAX_RESPONSE_BYTES));
    try {
      decoder.writeInbound(Unpooled.wrappedBuffer(bytes));
      decoder.finish();
      if (decoder.inboundMessages().peek() instanceof FullHttpResponse response
          && response.decoderResult().isSuccess()) {
        byte[] content = ByteBufUtil.getBytes(response.content());
        return new ListenerResponse(
            listener, response.status().code(), content.length, new ByteArrayInputStream(content));
      }
      throw new IOException("the response is missing or is not HTTP");
    } catch (CodecException exception) {
      throw new IOException("the response is incomplete", exception);
    } finally {
      decoder.releaseInbound();
    }
  }
}
