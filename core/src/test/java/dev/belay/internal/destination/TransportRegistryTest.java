package dev.belay.internal.destination;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.model.Message;
import dev.belay.spi.AttemptResult;
import dev.belay.spi.ConfigSection;
import dev.belay.spi.Destination;
import dev.belay.spi.DestinationType;
import dev.belay.spi.Transport;
import dev.belay.spi.TransportContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class TransportRegistryTest {
  private final List<String> closedLabels = new ArrayList<>();

  private final class LabeledTransport implements Transport, AutoCloseable {
    private final String label;

    LabeledTransport(String label) {
      this.label = label;
    }

    @Override
    public String getTypeName() {
      return HttpTarget.TYPE_NAME;
    }

    @Override
    public CompletableFuture<AttemptResult> send(Destination destination, Message message) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {
      closedLabels.add(label);
    }
  }

  private TransportRegistry createRegistry(List<Transport> transports) {
    var type =
        new DestinationType<HttpTarget>() {
          @Override
          public String getName() {
            return HttpTarget.TYPE_NAME;
          }

          @Override
          public Optional<HttpTarget> parseTarget(ConfigSection destination) {
            throw new UnsupportedOperationException();
          }

          @Override
          public Optional<Transport> createTransport(TransportContext context) {
            return Optional.of(new LabeledTransport("created"));
          }
        };
    return TransportRegistry.create(transports, List.of(type), new TransportContext(Map.of()));
  }

  @Test
  void createdTransportIsClosed() {
    createRegistry(List.of()).close();

    assertThat(closedLabels).containsExactly("created");
  }

  @Test
  void passedTransportTakesPrecedenceAndStaysOpen() {
    var transport = new LabeledTransport("passed");
    try (var registry = createRegistry(List.of(transport))) {
      assertThat(registry.findTransport(HttpTarget.of("http://localhost"))).isSameAs(transport);
    }
    assertThat(closedLabels).isEmpty();
  }
}
