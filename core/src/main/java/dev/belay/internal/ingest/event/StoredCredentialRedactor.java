package dev.belay.internal.ingest.event;

import dev.belay.internal.access.Actor;
import dev.belay.internal.destination.HttpTarget;
import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.model.Event;
import dev.belay.model.Headers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Hides the credentials that a source's {@code keep-headers} stores, unless the current {@link
 * Actor} may read secrets.
 *
 * @param sourceFinder returns the source that is in force under a name
 */
public record StoredCredentialRedactor(Function<String, Optional<SourceDefinition>> sourceFinder) {
  /** Returns {@code headers}, which {@code sourceName} stored, with each credential replaced. */
  public Headers redactHeaders(String sourceName, Headers headers) {
    return Actor.getCurrent().canReadSecrets()
        ? headers
        : hideValues(headers, createCredentialTest(sourceName));
  }

  /** Applied before a filter or a script runs, because its result could reveal a header. */
  public Event redactEvent(Event event) {
    return bindCurrentActor().apply(event);
  }

  /** Returns a function for many events, which may run on another thread. It is not thread-safe. */
  public UnaryOperator<Event> bindCurrentActor() {
    if (Actor.getCurrent().canReadSecrets()) {
      return UnaryOperator.identity();
    }
    var testsBySource = new HashMap<String, Predicate<String>>();
    return event ->
        event.withHeaders(
            hideValues(
                event.payload().headers(),
                testsBySource.computeIfAbsent(event.source(), this::createCredentialTest)));
  }

  private Predicate<String> createCredentialTest(String sourceName) {
    return sourceFinder
        .apply(sourceName)
        .<Predicate<String>>map(source -> new RequestSanitizer(source)::isCredentialHeader)
        .orElse(HttpTarget::isCredentialName);
  }

  private static Headers hideValues(Headers headers, Predicate<String> isCredential) {
    var entries = new ArrayList<Map.Entry<String, String>>();
    headers.forEach((name, value) ->
        entries.add(Map.entry(name, isCredential.test(name) ? Actor.HIDDEN : value)));
    return Headers.copyOf(entries);
  }
}
