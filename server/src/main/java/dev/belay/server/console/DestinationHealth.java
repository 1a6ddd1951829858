package dev.belay.server.console;

import dev.belay.model.operations.DestinationError;
import dev.belay.model.operations.SystemStatus;
import dev.belay.server.web.Severity;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A destination's status and last error, from which every page derives the state that it shows. */
public record DestinationHealth(
    SystemStatus.DestinationStatus status, @Nullable DestinationError lastError) {

  /** A destination's state, with the badge's color and a line that explains it. */
  public enum State {
    NOT_CONFIGURED("not configured", Severity.BAD, "Nothing is sent"),
    PAUSED("paused", Severity.WARN, "Nothing is sent until you resume"),
    BREAKER_OPEN("breaker open", Severity.BAD, "Only probes are sent"),
    UNREACHABLE("unreachable", Severity.BAD, "Attempts get no response"),
    FAILING("failing", Severity.BAD, "The last attempt failed"),
    RETRYING("retrying", Severity.WARN, "Some attempts have failed"),
    ACTIVE("active", Severity.GOOD, "The circuit breaker is closed");

    public final String label;
    public final Severity severity;
    public final String detail;

    State(String label, Severity severity, String detail) {
      this.label = label;
      this.severity = severity;
      this.detail = detail;
    }
  }

  static List<DestinationHealth> createForAllDestinations(
      SystemStatus status, Map<String, DestinationError> lastErrors) {
    return status.sumPartitions().stream()
        .map(destination -> new DestinationHealth(destination, lastErrors.get(destination.name())))
        .toList();
  }

  public State computeState() {
    if (status.target() == null) {
      return State.NOT_CONFIGURED;
    }
    if (status.paused()) {
      return State.PAUSED;
    }
    if (status.breaker().equals("open")) {
      return State.BREAKER_OPEN;
    }
    DestinationError error = getCurrentError();
    if (error != null && status.pending() + status.held() > 0) {
      return error.unreachableSince() == null ? State.FAILING : State.UNREACHABLE;
    }
    return status.retrying() > 0 ? State.RETRYING : State.ACTIVE;
  }

  /** Returns the last error, or null if there is none or an attempt has succeeded since. */
  public @Nullable DestinationError getCurrentError() {
    return lastError == null || lastError.recovered() ? null : lastError;
  }
}
