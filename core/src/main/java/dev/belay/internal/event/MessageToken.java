package dev.belay.internal.event;

import dev.belay.model.DeliveryId;
import java.util.Map;
import java.util.Optional;

/** Identifies a broker message: its delivery, and the replay and the relay round that sent it. */
public record MessageToken(DeliveryId deliveryId, int replayNumber, int relayRound) {
  public static final String DELIVERY_ATTRIBUTE = "belay-delivery";
  public static final String REPLAY_ATTRIBUTE = "belay-replay";
  public static final String ROUND_ATTRIBUTE = "belay-round";

  /**
   * Returns the token in a broker message's {@code attributes}, or empty if they have no valid
   * token. Only a message that was relayed to a worker has a token.
   */
  public static Optional<MessageToken> parse(Map<String, String> attributes) {
    try {
      int replay = Integer.parseInt(attributes.getOrDefault(REPLAY_ATTRIBUTE, "0"));
      int round = Integer.parseInt(attributes.getOrDefault(ROUND_ATTRIBUTE, ""));
      return DeliveryId.parse(attributes.getOrDefault(DELIVERY_ATTRIBUTE, ""))
          .map(delivery -> new MessageToken(delivery, replay, round));
    } catch (NumberFormatException exception) {
      return Optional.empty();
    }
  }
}
