package dev.belay.model.sending;

import dev.belay.model.ExternallyNamed;
import java.util.Optional;
import java.util.stream.Stream;

/** The status of a message at an endpoint, or the result of an attempt. */
public enum MessageStatus implements ExternallyNamed {
  /** The endpoint responded with a 2xx status. */
  SUCCESS("success", 0),
  /** Not attempted yet. */
  PENDING("pending", 1),
  /** A dead letter, or missed while the endpoint was disabled. */
  FAIL("fail", 2),
  /** Attempted, with a retry scheduled. */
  SENDING("sending", 3),
  /** Ended without being delivered, and not a dead letter. */
  CANCELED("canceled", 4);

  private final String externalName;
  private final int code;

  MessageStatus(String externalName, int code) {
    this.externalName = externalName;
    this.code = code;
  }

  @Override
  public String getExternalName() {
    return externalName;
  }

  /** Returns the status whose {@link #getCode} is {@code code}, or empty if there is none. */
  public static Optional<MessageStatus> ofCode(int code) {
    return Stream.of(values()).filter(status -> status.code == code).findFirst();
  }

  /** Returns the numeric status in the sending API. */
  public int getCode() {
    return code;
  }

  @Override
  public String toString() {
    return externalName;
  }
}
