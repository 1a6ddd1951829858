package dev.belay.internal.destination;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.spi.AttemptResult;
import dev.belay.spi.Target;

/**
 * A tenant's polling endpoint. Its attempts send nothing: the transaction that records {@link
 * #APPENDED} adds the message to the endpoint's log.
 */
public record PollingTarget() implements Target {
  public static final AttemptResult APPENDED =
      new AttemptResult.Accepted(200, "available for polling".getBytes(UTF_8), null);

  @Override
  public String getTypeName() {
    return "polling";
  }

  @Override
  public String describe() {
    return "polling consumers";
  }
}
