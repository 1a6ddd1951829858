package dev.belay.internal.provider.signature;

import java.util.List;

/** A static token, which the sender presents instead of a signature. */
final class TokenKey implements VerificationKey.Shared {
  private final byte[] token;

  TokenKey(byte[] token) {
    this.token = token;
  }

  @Override
  public byte[] sign(List<byte[]> message) {
    return token;
  }
}
