package dev.belay.http.internal.server;

import static java.util.Objects.requireNonNull;

import java.net.UnknownHostException;

/** Thrown when a port cannot be bound. The message contains the address, the cause and the fix. */
public final class ListenException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String address;

  public ListenException(String host, int port, Throwable cause) {
    this((host.contains(":") ? "[" + host + "]" : host) + ":" + port, "the address", cause);
  }

  private ListenException(String address, String setting, Throwable cause) {
    super("Cannot listen on %s: %s".formatted(address, describeCause(cause, setting)), cause);
    this.address = address;
  }

  /** Returns a copy whose message names {@code setting}, the configuration key of the address. */
  public ListenException withSetting(String setting) {
    return new ListenException(address, setting, requireNonNull(getCause()));
  }

  private static String describeCause(Throwable cause, String setting) {
    String causeMessage = String.valueOf(cause.getMessage());
    if (causeMessage.contains("already in use")) {
      return "the port is already in use. Stop the process that uses it, or set %s to another port."
          .formatted(setting);
    }
    if (causeMessage.contains("Permission denied")) {
      return "permission denied. Set %s to a port of 1024 or higher.".formatted(setting);
    }
    if (cause instanceof UnknownHostException
        || causeMessage.contains("assign requested address")) {
      return "the host is not an address of this machine. To listen on all addresses, use 0.0.0.0 in %s."
          .formatted(setting);
    }
    return "%s. Check %s.".formatted(causeMessage, setting);
  }
}
