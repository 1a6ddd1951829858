package dev.belay.internal.provider.request;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;

/**
 * Decodes the name or the value of a URL-encoded field. Input with an invalid percent escape is
 * returned undecoded.
 */
final class PercentDecoder {
  private PercentDecoder() {}

  static String decode(String text) {
    if (text.indexOf('%') < 0 && text.indexOf('+') < 0) {
      return text;
    }
    byte[] bytes = text.getBytes(UTF_8);
    return new String(decode(bytes, new ByteRange(0, bytes.length)), UTF_8);
  }

  static byte[] decode(byte[] bytes, ByteRange range) {
    int length = range.getLength();
    for (int i = range.start(); i < range.end(); i++) {
      if (bytes[i] == '%') {
        if (i + 2 >= range.end()
            || !HexFormat.isHexDigit(bytes[i + 1])
            || !HexFormat.isHexDigit(bytes[i + 2])) {
          return range.copyFrom(bytes);
        }
        length -= 2;
      }
    }
    var decoded = new byte[length];
    for (int readIndex = range.start(), writeIndex = 0; writeIndex < length; writeIndex++) {
      byte currentByte = bytes[readIndex++];
      if (currentByte == '%') {
        int highNibble = HexFormat.fromHexDigit(bytes[readIndex++]);
        decoded[writeIndex] = (byte) (highNibble << 4 | HexFormat.fromHexDigit(bytes[readIndex++]));
      } else {
        decoded[writeIndex] = currentByte == '+' ? (byte) ' ' : currentByte;
      }
    }
    return decoded;
  }
}
