package dev.belay.server.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.internal.config.source.ProviderPresets;
import dev.belay.model.Page;
import dev.belay.model.ScanProgress;
import dev.belay.model.operations.Alert;
import dev.belay.model.operations.Attempt;
import dev.belay.model.operations.AuditNote;
import dev.belay.model.operations.BulkAction;
import dev.belay.model.operations.DeadLetterGroup;
import dev.belay.model.operations.DeliverySummary;
import dev.belay.model.operations.DestinationError;
import dev.belay.model.operations.EventDetails;
import dev.belay.model.operations.EventSummary;
import dev.belay.model.operations.HeldKey;
import dev.belay.model.operations.MatchCount;
import dev.belay.model.operations.MissingOutcome;
import dev.belay.model.operations.ReconcileProgress;
import dev.belay.model.operations.ReconciliationStatus;
import dev.belay.model.operations.Rejection;
import dev.belay.model.operations.SystemStatus;
import dev.belay.server.http.AdminJsonMapper;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.jsonFormatVisitors.JsonFormatVisitorWrapper;
import tools.jackson.databind.jsonFormatVisitors.JsonObjectFormatVisitor;

/** The components of these records are the documented JSON properties, so none may be renamed. */
class JsonPropertyNamesTest {
  @Test
  void propertyNamesAreUnchanged() {
    assertProperties(
        EventSummary.class,
        "id source tenant type key provider_event_id received_at occurred_at size repeats last_repeat_at unrouted conflict_of erased_at");
    assertProperties(
        DeliverySummary.class,
        "id event_id destination state attempts replays next_attempt_at dead_letter_reason outcome updated_at source type key");
    assertProperties(Rejection.class, "at source status cause detail peer");
    assertProperties(DeadLetterGroup.class, "destination cause count first_at last_at");
    assertProperties(HeldKey.class, "held first");
    assertProperties(
        BulkAction.class,
        "id kind filter to reason rate ignore_order rerun count stale already_applied done restored deliveries preview reconciliation phase phase_percent error started_by created_at cancelled_at finished_at");
    assertProperties(
        EventDetails.class,
        "id source tenant type key provider_event_id received_at occurred_at size repeats last_repeat_at unrouted conflict_of erased_at sha256 method path query headers deliveries attempts notes conflicts");
    assertProperties(Attempt.class, "delivery_id number started_at duration_ms status error reply");
    assertProperties(AuditNote.class, "at destination text");
    assertProperties(SystemStatus.class, "sources source_count destinations tenants");
    assertProperties(SystemStatus.TenantTotals.class, "pending retrying held dead");
    assertProperties(
        SystemStatus.SourceStatus.class,
        "name provider last_event_at last_rejection_at reconciliation");
    assertProperties(
        ReconciliationStatus.class,
        "verified_since verified_until last_run_at next_run_at missed recovered outstanding outstanding_reason last_missed_at last_missed_count error");
    assertProperties(
        ReconcileProgress.class,
        "source dry_run since until notice listed listing_finished resent sample error");
    assertProperties(ReconcileProgress.MissingEvent.class, "provider_event_id type occurred_at");
    assertProperties(
        SystemStatus.DestinationStatus.class,
        "name target paused breaker pending retrying held dead oldest_due_at");
    assertProperties(Alert.class, "rule subject summary action since");
    assertProperties(MissingOutcome.class, "id event_id destination delivered_at source type key");
    assertProperties(DestinationError.class, "destination message at recovered unreachable_since");
    assertProperties(ExportResponse.Progress.class, "done exported_count erased_count");
    assertProperties(Page.class, "data next");
    assertProperties(SearchResponse.class, "data next previous scan total");
    assertProperties(ScanProgress.class, "scanned reached_at progress");
    assertProperties(MatchCount.class, "count exact");
    assertProperties(MonitoringHandlers.MonitoringStatus.class, "enabled reload_error last_errors");
    assertProperties(CommandHandlers.PauseResponse.class, "destination paused");
    assertProperties(CommandHandlers.RetryResponse.class, "destination count");
    assertProperties(CommandHandlers.OutcomeResponse.class, "id outcome");
    assertProperties(ProviderPresets.Preset.class, "name title algorithm secret dedupe");
  }

  private static void assertProperties(Class<? extends Record> type, String expectedNames) {
    var actualNames = new ArrayList<String>();
    AdminJsonMapper.MAPPER.acceptJsonFormatVisitor(
        type,
        new JsonFormatVisitorWrapper.Base() {
          @Override
          public JsonObjectFormatVisitor expectObjectFormat(JavaType objectType) {
            return new JsonObjectFormatVisitor.Base(getContext()) {
              @Override
              public void optionalProperty(BeanProperty property) {
                actualNames.add(property.getName());
              }
            };
          }
        });
    assertThat(actualNames).as(type.getName()).containsExactlyInAnyOrder(expectedNames.split(" "));
  }
}
