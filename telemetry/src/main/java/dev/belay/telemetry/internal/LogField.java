package dev.belay.telemetry.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.belay.model.ExternallyNamed;

/** The fields of structured log lines, with their names pre-encoded for both formats. */
@SuppressWarnings("ImmutableEnumChecker") // The arrays are never modified.
enum LogField implements ExternallyNamed {
  VERDICT("verdict"),
  EVENT_ID("event_id"),
  DELIVERY_ID("delivery_id"),
  SOURCE("source"),
  DESTINATION("destination"),
  TYPE("type"),
  PROVIDER_EVENT_ID("provider_event_id"),
  DEDUPE_KEY("dedupe_key"),
  TENANT_ID("tenant_id"),
  AGGREGATE_ID("aggregate_id"),
  SIGNATURE_VERIFIED("signature_verified"),
  DELIVERIES("deliveries"),
  BYTES("bytes"),
  STATUS("status"),
  CAUSE("cause"),
  ERROR("error"),
  PEER("peer"),
  RETRY_COUNT("retry_count"),
  RETRY_IN_MS("retry_in_ms"),
  INGRESS_LATENCY_MS("ingress_latency_ms"),
  QUEUE_ENQUEUE_LATENCY_MS("queue_enqueue_latency_ms"),
  QUEUE_WAIT_MS("queue_wait_ms"),
  WORKER_PROCESSING_LATENCY_MS("worker_processing_latency_ms"),
  DEAD_LETTER_REASON("dead_letter_reason"),
  FINAL_BUSINESS_OUTCOME("final_business_outcome"),
  TRACE_ID("trace_id");

  final byte[] jsonPrefix;
  final byte[] textPrefix;
  private final String externalName;

  LogField(String externalName) {
    this.externalName = externalName;
    jsonPrefix = (",\"" + externalName + "\":").getBytes(UTF_8);
    textPrefix = (" " + externalName + "=").getBytes(UTF_8);
  }

  @Override
  public String getExternalName() {
    return externalName;
  }
}
