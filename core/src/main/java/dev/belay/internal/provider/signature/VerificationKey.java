package dev.belay.internal.provider.signature;

import java.security.MessageDigest;
import java.util.List;

/** A key that verifies signatures. A message is a list of segments, so that no body is copied. */
public interface VerificationKey {
  /** Returns whether any of {@code signatures} is valid for {@code message}. */
  boolean verifyAny(List<byte[]> message, List<byte[]> signatures);

  /** A secret that is shared with the provider, and so can also sign. */
  interface Shared extends VerificationKey {
    byte[] sign(List<byte[]> message);

    @Override
    default boolean verifyAny(List<byte[]> message, List<byte[]> signatures) {
      byte[] expected = sign(message);
      for (byte[] signature : signatures) {
        if (MessageDigest.isEqual(signature, expected)) {
          return true;
        }
      }
      return false;
    }
  }
}
