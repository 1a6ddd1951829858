package dev.belay.internal.alerting;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.inbox.Outbox;
import dev.belay.internal.crypto.HashLabels;
import dev.belay.internal.metrics.TrafficCounterRegistry;
import dev.belay.internal.provider.request.ValueLocation;
import dev.belay.internal.provider.signature.SignatureField;
import dev.belay.internal.store.cluster.Cluster;
import dev.belay.internal.tenant.EndpointAutoDisabler;
import dev.belay.model.QueueId;
import dev.belay.model.operations.MetricScope;
import dev.belay.model.sending.TenantMessage;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Tests the strings that existing databases contain, as text or as input to a hash. Never change an
 * expected value.
 */
class StoredNamesTest {
  @Test
  void hashLabelsAreUnchanged() {
    assertThat(HashLabels.DEDUPE_TOKEN).isEqualTo("token");
    assertThat(HashLabels.DEDUPE_ID).isEqualTo("id");
    assertThat(HashLabels.DEDUPE_CONTENT).isEqualTo("content");
    assertThat(HashLabels.DEDUPE_SCOPED_CONTENT).isEqualTo("scoped-content");
    assertThat(HashLabels.DEDUPE_LATEST).isEqualTo("latest");
    assertThat(HashLabels.DEDUPE_SAME_BODY).isEqualTo("lookalike");
    assertThat(HashLabels.MESSAGE_IDEMPOTENCY_KEY).isEqualTo("call");
    assertThat(HashLabels.MESSAGE_EVENT_ID).isEqualTo("event");
    assertThat(HashLabels.IDEMPOTENT_RESPONSE).isEqualTo("response");
    assertThat(HashLabels.FORM_SUBMISSION).isEqualTo("form submission");
    assertThat(HashLabels.FORM_RESULT).isEqualTo("form result");
    assertThat(HashLabels.CSRF_TOKEN).isEqualTo("csrf");
    assertThat(HashLabels.CONSOLE_SESSION).isEqualTo("console session");
    assertThat(HashLabels.SESSION_SELECTOR).isEqualTo("selector");
    assertThat(HashLabels.VERIFICATION_KEY_ID).isEqualTo("belay key id");
    assertThat(HashLabels.SCHEMA_LOCK).isEqualTo("belay");
  }

  @Test
  void hashedSignatureLocationsAreUnchanged() {
    List<ValueLocation> locations =
        Stream.of("header:X-Signature", "form:a", "query:b", "/c")
            .map(ValueLocation::parse)
            .toList();
    assertThat(new SignatureField(locations, List.of("v1=", "v0="), ",").toStoredString())
        .isEqualTo("header:X-Signature or form:a or query:b or /c after \"v1=\"");
    assertThat(new SignatureField(locations.subList(0, 1), List.of("v1=", ""), "").toStoredString())
        .isEqualTo("header:X-Signature");
    assertThat(ValueLocation.METHOD.toStoredString()).isEqualTo("method");
  }

  @Test
  void leaseAndQueueNamesAreUnchanged() {
    assertThat(Cluster.MAINTENANCE_LEASE).isEqualTo("(chores)");
    assertThat(Cluster.TENANT_LEASES)
        .hasSize(32)
        .startsWith("(tenants 1)")
        .endsWith("(tenants 32)");
    assertThat(QueueId.ofEndpoint("acme", "main").name()).isEqualTo("@acme/main");
    assertThat(QueueId.PARTITION_SEPARATOR).isEqualTo("~");
  }

  @Test
  void internalSourceNamesAreUnchanged() {
    assertThat(Outbox.SOURCE).isEqualTo("(outbox)");
    assertThat(TenantMessage.SOURCE).isEqualTo("(api)");
    assertThat(EndpointAutoDisabler.OPERATIONAL_EVENT_SOURCE).isEqualTo("(sending)");
    assertThat(AlertNotification.SOURCE).isEqualTo("(alerts)");
    assertThat(TrafficCounterRegistry.UNKNOWN_SOURCE).isEqualTo("(unknown)");
  }

  @Test
  void trafficKeysAreUnchanged() {
    assertThat(MetricScope.ALL.toStorageKey()).isEqualTo("all:");
    assertThat(MetricScope.ofSource("stripe").toStorageKey()).isEqualTo("source:stripe");
    assertThat(MetricScope.TENANTS.toStorageKey()).isEqualTo("destination:(tenants)");
    assertThat(MetricScope.RETENTION.toStorageKey()).isEqualTo("chore:retention");
  }
}
