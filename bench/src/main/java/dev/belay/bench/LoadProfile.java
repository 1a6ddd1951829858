package dev.belay.bench;

/** Describes the events that one {@link LoadGenerator} run sends. */
final class LoadProfile {
  final int eventCount;
  int bodyBytes = 1024;
  int ratePerSecond;
  int keyCount;
  int deliveriesPerEvent = 1;
  boolean duplicatesOnly;
  boolean stuckKey;

  LoadProfile(int eventCount) {
    this.eventCount = eventCount;
  }

  LoadProfile bodyBytes(int bodyBytes) {
    this.bodyBytes = bodyBytes;
    return this;
  }

  /**
   * Sets a fixed request rate. By default, each connection sends a request as soon as it has a
   * response.
   */
  LoadProfile ratePerSecond(int ratePerSecond) {
    this.ratePerSecond = ratePerSecond;
    return this;
  }

  /** Sets the number of ordering keys. By default, each event has its own key. */
  LoadProfile keyCount(int keyCount) {
    this.keyCount = keyCount;
    return this;
  }

  /** Sets how many deliveries of each event the run waits for. */
  LoadProfile deliveriesPerEvent(int deliveryCount) {
    deliveriesPerEvent = deliveryCount;
    return this;
  }

  /** Repeats the same 1,000 events. */
  LoadProfile duplicatesOnly() {
    duplicatesOnly = true;
    return deliveriesPerEvent(0);
  }

  /** Gives all events one ordering key, whose deliveries the receiver rejects. */
  LoadProfile stuckKey() {
    stuckKey = true;
    return deliveriesPerEvent(0);
  }
}
