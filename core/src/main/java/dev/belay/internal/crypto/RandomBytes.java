package dev.belay.internal.crypto;

import java.security.SecureRandom;

/** The source of all keys, nonces and tokens. */
public final class RandomBytes {
  private static final SecureRandom RANDOM = new SecureRandom();

  private RandomBytes() {}

  public static byte[] generate(int length) {
    var bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    return bytes;
  }
}
