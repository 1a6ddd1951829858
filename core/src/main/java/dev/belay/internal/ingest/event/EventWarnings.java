package dev.belay.internal.ingest.event;

import dev.belay.internal.ingest.source.SourceDefinition;
import dev.belay.internal.provider.EventIdentityRules;
import dev.belay.internal.provider.request.ValueLocation;
import dev.belay.model.Event;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Detects events that indicate a misconfigured source, and logs each warning at most once an hour.
 */
final class EventWarnings {
  private static final Logger LOG = LoggerFactory.getLogger(EventWarnings.class);
  private static final Duration LOG_INTERVAL = Duration.ofHours(1);

  /** All events with the same warning share one {@code text} instance. */
  private record LoggedWarning(String text, Instant loggedAt) {}

  private final SourceDefinition source;
  private final Map<String, LoggedWarning> loggedWarnings = new ConcurrentHashMap<>();

  EventWarnings(SourceDefinition source) {
    this.source = source;
  }

  /**
   * Returns the warning to add to the history of {@code event}, or null. The warning contains only
   * text from the configuration, never from the request.
   */
  @Nullable String findAndLogWarning(EventIdentityRules identityRules, Event event) {
    String warning;
    if (identityRules.idExpected()
        && event.providerEventId() == null
        && !identityRules.dedupeByContent()) {
      warning =
          "not deduplicated: id (%s) has no value in the request. Check the source's id."
              .formatted(
                  identityRules
                      .id()
                      .streamLocations()
                      .map(ValueLocation::toString)
                      .collect(Collectors.joining(", ")));
    } else if (event.type() != null && source.synchronousTypes().contains(event.type())) {
      warning =
          "needs a synchronous response: the sender of %s expects the application's decision, and got only an acknowledgement. Send this type directly to the application."
              .formatted(event.type());
    } else {
      return null;
    }
    LoggedWarning lastLogged = loggedWarnings.get(warning);
    if (lastLogged == null
        || Duration.between(lastLogged.loggedAt(), event.receivedAt()).abs().compareTo(LOG_INTERVAL)
            >= 0) {
      lastLogged = new LoggedWarning(warning, event.receivedAt());
      loggedWarnings.put(warning, lastLogged);
      LOG.warn("Event warning: source={} detail={}", source.name(), warning);
    }
    return lastLogged.text();
  }
}
