package dev.belay.cli.command;

import picocli.CommandLine.Option;

/** The options that filter deliveries, by their own attributes or their event's. */
class DeliveryFilterOptions extends EventFilterOptions {
  @Option(names = "--destination", paramLabel = "NAME", description = "Filter by destination.")
  void setDestination(String value) {
    putFilter("destination", value);
  }

  @Option(names = "--event-id", paramLabel = "ID", description = "Filter by event id.")
  void setEventId(String value) {
    putFilter("event_id", value);
  }

  @Option(names = "--outcome", paramLabel = "TEXT", description = "Filter by business outcome.")
  void setOutcome(String value) {
    putFilter("outcome", value);
  }

  @Option(
      names = "--cause",
      paramLabel = "TEXT",
      description = "Filter by the exact dead-letter reason, or \"stale\".")
  void setCause(String value) {
    putFilter("cause", value);
  }

  @Option(
      names = "--action-id",
      paramLabel = "ID",
      description = "Filter by the replay that requeued the delivery.")
  void setActionId(String value) {
    putFilter("action_id", value);
  }

  /** Adds {@code --state}, for the commands that are not limited to dead letters. */
  static final class WithState extends DeliveryFilterOptions {
    @Option(
        names = "--state",
        paramLabel = "STATE",
        description = "Filter by state: pending, held, delivered, dead, skipped or discarded.")
    void setState(String value) {
      putFilter("state", value);
    }
  }
}
