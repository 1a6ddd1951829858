package dev.belay.internal.provider.request;

import java.util.Arrays;

/** The offsets from {@code start}, inclusive, to {@code end}, exclusive. */
record ByteRange(int start, int end) {
  int getLength() {
    return end - start;
  }

  byte[] copyFrom(byte[] bytes) {
    return Arrays.copyOfRange(bytes, start, end);
  }
}
