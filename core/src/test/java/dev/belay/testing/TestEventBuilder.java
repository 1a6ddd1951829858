package dev.belay.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;

import dev.belay.internal.crypto.Sha256;
import dev.belay.internal.event.DedupeKey;
import dev.belay.internal.event.IncomingEvent;
import dev.belay.internal.event.Route;
import dev.belay.model.Event;
import dev.belay.model.Headers;
import dev.belay.model.Payload;
import dev.belay.spi.Destination;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;

/** Builds an event for a test. Its name is its provider event id and its default body. */
public final class TestEventBuilder {
  private final String name;
  private String source = "shop";
  private String body;
  private String type;
  private String key;
  private String version;
  private List<String> queueNames;

  private TestEventBuilder(String name) {
    this.name = name;
    this.body = name;
  }

  public static TestEventBuilder event(String name) {
    return new TestEventBuilder(name);
  }

  public static List<TestEventBuilder> events(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(i -> event(prefix + i)).toList();
  }

  public TestEventBuilder source(String source) {
    this.source = source;
    return this;
  }

  public TestEventBuilder body(String body) {
    this.body = body;
    return this;
  }

  public TestEventBuilder type(String type) {
    this.type = type;
    return this;
  }

  public TestEventBuilder key(String key) {
    this.key = key;
    return this;
  }

  public TestEventBuilder version(Object version) {
    this.version = version.toString();
    return this;
  }

  /** Routes the event to {@code queueNames} instead of the configured destinations. */
  public TestEventBuilder to(String... queueNames) {
    this.queueNames = List.of(queueNames);
    return this;
  }

  public IncomingEvent toIncomingEvent(Instant now, Collection<Destination> destinations) {
    byte[] bodyBytes = body.getBytes(UTF_8);
    byte[] sha256 = Sha256.hashBytes(bodyBytes);
    var payload = new Payload("POST", null, Headers.of("Content-Type", "text/plain"), bodyBytes);
    return new IncomingEvent(
        Event.builder(source, now, payload).type(type).key(key).providerEventId(name).build(),
        sha256,
        List.of(DedupeKey.of(DedupeKey.Role.IDENTITY, sha256, now.plus(ofDays(35)), source, name)),
        queueNames != null
            ? queueNames.stream().map(queueName -> new Route(queueName, key, null, null)).toList()
            : destinations.stream()
                .filter(destination -> destination.types().accepts(type))
                .map(destination -> Route.to(destination, key, version))
                .toList());
  }
}
