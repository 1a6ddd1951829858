package dev.belay.http.internal.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.util.AsciiString;
import io.netty.util.ReferenceCountUtil;
import io.vertx.core.http.Http1ServerConfig;
import io.vertx.core.http.impl.http1.VertxHttpRequestDecoder;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Extends the Vert.x request decoder to charge buffered headers and pipelined requests to the
 * memory budget. Vert.x does not report them, and a few thousand connections could fill the heap.
 */
final class AccountingRequestDecoder extends VertxHttpRequestDecoder {
  // Heap usage estimates: text is held twice (raw and parsed), with these overheads for each header
  // and message.
  private static final int TEXT_COPY_COUNT = 2;
  private static final int HEADER_OVERHEAD_BYTES = 128;
  private static final int MESSAGE_OVERHEAD_BYTES = 512;
  private static final Http1ServerConfig CONFIG =
      new Http1ServerConfig()
          .setMaxInitialLineLength(IngressLimits.MAX_REQUEST_LINE_BYTES)
          .setMaxHeaderSize(IngressLimits.MAX_HEADER_BYTES)
          .setMaxChunkSize(64 << 10);

  /**
   * Captures the source name from a request's URL, or from the start of a request line that could
   * not be parsed.
   */
  private static final Pattern SOURCE_NAME_PATTERN =
      Pattern.compile("\\s*(?:\\w+ +)?/in/([^/? ]+)");

  private static final int MAX_SOURCE_SEARCH_BYTES = 256;

  private enum Phase {
    IDLE,
    HEADERS,
    BODY
  }

  private final IngressConnection connection;
  private Phase phase = Phase.IDLE;
  private int headerCount;
  private int queuedRequestCount;
  private long bufferedBytes;
  private String currentUrl = "";

  AccountingRequestDecoder(IngressConnection connection) {
    super(CONFIG);
    this.connection = connection;
  }

  /** Records that the oldest decoded request is now being handled. */
  void onRequestStarted() {
    queuedRequestCount--;
  }

  boolean isReadingHeaders() {
    return phase == Phase.HEADERS;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out)
      throws Exception {
    if (phase == Phase.IDLE) {
      phase = Phase.HEADERS;
      headerCount = 0;
      bufferedBytes = queuedRequestCount == 0 ? 0 : bufferedBytes;
    }
    int readableBytes = in.readableBytes();
    int startIndex = in.readerIndex();
    super.decode(context, in, out);
    int consumedBytes = readableBytes - in.readableBytes();
    // The body of the current request is not counted here, because IngressRequestHandler reserves
    // its memory.
    if (phase == Phase.HEADERS || queuedRequestCount > 0 || out.isEmpty()) {
      bufferedBytes +=
          (long) consumedBytes * TEXT_COPY_COUNT + (long) out.size() * MESSAGE_OVERHEAD_BYTES;
    }
    for (int i = 0; i < out.size(); i++) {
      updatePhase(out.get(i));
      if (out.get(i) instanceof HttpObject decoded && decoded.decoderResult().isFailure()) {
        // Netty substitutes a full request when it cannot parse the request line.
        String text =
            decoded instanceof FullHttpRequest
                ? in.toString(
                    startIndex, Math.min(readableBytes, MAX_SOURCE_SEARCH_BYTES), ISO_8859_1)
                : currentUrl;
        Matcher sourceMatcher = SOURCE_NAME_PATTERN.matcher(text);
        connection.recordInvalidRequest(
            sourceMatcher.lookingAt() ? sourceMatcher.group(1) : null,
            decoded.decoderResult().cause());
      }
    }
    if (!connection.tryReserveDecoderMemory(
        bufferedBytes + (consumedBytes == 0 ? readableBytes : 0))) {
      out.forEach(ReferenceCountUtil::release);
      out.clear();
      in.skipBytes(in.readableBytes());
      // Remove the decoder now to free its buffers. A closed channel keeps its handlers until the
      // loop has read every other channel.
      context.pipeline().remove(this);
      connection.close();
    } else if (phase == Phase.HEADERS) {
      connection.onHeadersStarted();
    }
  }

  private void updatePhase(Object decoded) {
    if (decoded instanceof HttpRequest request) {
      currentUrl = request.uri();
      phase = Phase.BODY;
      queuedRequestCount++;
    }
    if (decoded instanceof LastHttpContent) {
      phase = Phase.IDLE;
    }
  }

  @Override
  protected AsciiString splitHeaderName(byte[] line, int start, int length) {
    if (++headerCount > IngressLimits.MAX_HEADER_COUNT) {
      throw new TooLongHttpHeaderException(
          "more than " + IngressLimits.MAX_HEADER_COUNT + " headers");
    }
    bufferedBytes += HEADER_OVERHEAD_BYTES;
    return super.splitHeaderName(line, start, length);
  }
}
