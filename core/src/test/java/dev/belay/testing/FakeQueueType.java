package dev.belay.testing;

import dev.belay.spi.ConfigSection;
import dev.belay.spi.Transport;
import dev.belay.spi.TransportContext;
import dev.belay.spi.broker.BrokerDestinationType;
import dev.belay.spi.broker.BrokerTarget;
import dev.belay.spi.broker.BrokerTarget.WorkerLimits;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The {@code fake-queue} destination type, for tests of broker-independent behaviour. It creates no
 * transport, so each test must pass one.
 */
public final class FakeQueueType extends BrokerDestinationType<FakeQueueType.Queue> {
  public static final String NAME = "fake-queue";
  public static final int MAX_MESSAGE_BYTES = 1 << 20;

  /** A queue, which preserves order if its name ends with ".fifo". */
  public record Queue(String name, int maxMessageBytes, @Nullable WorkerLimits workerLimits)
      implements BrokerTarget {
    @Override
    public boolean isOrdered() {
      return name.endsWith(".fifo");
    }

    @Override
    public String getTypeName() {
      return NAME;
    }

    @Override
    public String describe() {
      return "queue " + name;
    }
  }

  public FakeQueueType() {
    super(MAX_MESSAGE_BYTES, MAX_MESSAGE_BYTES);
  }

  @Override
  public String getName() {
    return NAME;
  }

  @Override
  public Optional<Transport> createTransport(TransportContext context) {
    return Optional.empty();
  }

  @Override
  protected Optional<Queue> parseBrokerTarget(
      ConfigSection section, int maxBytes, @Nullable WorkerLimits workerLimits) {
    return section.asText().map(name -> new Queue(name, maxBytes, workerLimits));
  }
}
