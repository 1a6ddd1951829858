package dev.belay.http.internal.client;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpResponseDecoder;
import java.util.List;

/**
 * Extends Netty's response decoder to report whether any bytes have arrived and whether any remain
 * undecoded.
 */
final class ResponseDecoder extends HttpResponseDecoder {
  static final int MAX_HEADER_BYTES = 64 << 10;

  private boolean headRequest;
  private boolean receivedBytes;

  ResponseDecoder() {
    // Lenient, because a malformed header must not cause a delivered event to be sent again.
    super(
        new HttpDecoderConfig()
            .setMaxHeaderSize(MAX_HEADER_BYTES)
            .setValidateHeaders(false)
            .setStrictLineParsing(false));
  }

  void prepareForResponse(String method) {
    headRequest = method.equals("HEAD");
    receivedBytes = false;
  }

  boolean hasReceivedBytes() {
    return receivedBytes;
  }

  boolean hasUndecodedBytes() {
    return actualReadableBytes() > 0;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out)
      throws Exception {
    receivedBytes = true;
    super.decode(context, in, out);
  }

  @Override
  protected boolean isContentAlwaysEmpty(HttpMessage message) {
    return headRequest || super.isContentAlwaysEmpty(message);
  }
}
