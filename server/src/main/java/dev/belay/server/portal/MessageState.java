package dev.belay.server.portal;

import dev.belay.model.ExternallyNamed;
import dev.belay.model.sending.EndpointDelivery;
import dev.belay.model.sending.MessageStatus;
import dev.belay.server.web.PageRequestContext;
import dev.belay.server.web.Severity;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How the portal names each {@link MessageStatus}, from the most to the least urgent. */
public enum MessageState implements ExternallyNamed {
  FAILED("failed", MessageStatus.FAIL, Severity.BAD),
  RETRYING("retrying", MessageStatus.SENDING, Severity.WARN),
  PENDING("pending", MessageStatus.PENDING, Severity.INFO),
  DELIVERED("delivered", MessageStatus.SUCCESS, Severity.GOOD),
  CANCELLED("cancelled", MessageStatus.CANCELED, Severity.PLAIN);

  private final String externalName;
  private final MessageStatus status;
  private final Severity severity;

  MessageState(String externalName, MessageStatus status, Severity severity) {
    this.externalName = externalName;
    this.status = status;
    this.severity = severity;
  }

  public static MessageState of(MessageStatus status) {
    return Stream.of(values()).filter(state -> state.status == status).findFirst().orElseThrow();
  }

  /**
   * Returns the delivery that a list shows for a message: one with the state {@code filter}, or
   * else the most urgent.
   */
  public static Optional<EndpointDelivery> selectDelivery(
      List<EndpointDelivery> deliveries, @Nullable MessageState filter) {
    return deliveries.stream()
        .min(
            Comparator.comparing((EndpointDelivery delivery) -> of(delivery.status()) != filter)
                .thenComparing(delivery -> of(delivery.status())));
  }

  /** Returns the state in the parameter {@code state}, or null if it is absent. */
  static @Nullable MessageState parseFilter(PageRequestContext request) {
    return request
        .parameters()
        .findValue(
            "state",
            "failed, retrying, pending, delivered or cancelled",
            text ->
                ExternallyNamed.findConstant(MessageState.class, text.toLowerCase(Locale.ROOT)));
  }

  @Override
  public String getExternalName() {
    return externalName;
  }

  public MessageStatus getStatus() {
    return status;
  }

  public Severity getSeverity() {
    return severity;
  }
}
