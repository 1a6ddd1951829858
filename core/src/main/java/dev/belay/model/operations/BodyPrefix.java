package dev.belay.model.operations;

/** The first bytes of a body whose full length is {@code size}. */
public record BodyPrefix(byte[] bytes, int size) {
  /** Returns whether the body continues after {@link #bytes}. */
  public boolean isTruncated() {
    return bytes.length < size;
  }
}
