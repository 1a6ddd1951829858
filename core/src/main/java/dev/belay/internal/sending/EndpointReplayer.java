package dev.belay.internal.sending;

import dev.belay.internal.store.tenant.EndpointReplay;
import dev.belay.internal.store.tenant.MessageVisibility;
import dev.belay.internal.store.tenant.ReplayCriteria;
import dev.belay.internal.store.tenant.TenantTaskRepository;
import dev.belay.internal.tenant.FieldValidator;
import dev.belay.internal.tenant.KsuidGenerator;
import dev.belay.internal.tenant.SendingContext;
import dev.belay.model.OperationException;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.SendingTask;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts the background tasks that send stored messages to one enabled endpoint. */
record EndpointReplayer(SendingContext context, Endpoint endpoint) {
  /** Each replay scans its tenant's messages, in turns with all other tenants' tasks. */
  private static final int MAX_RUNNING_REPLAYS = 16;

  SendingTask recoverFailed(Instant since, @Nullable Instant until) {
    return startReplay(
        EndpointReplay.Mode.FAILED, ReplayCriteria.ofPeriod(since, resolveEnd(since, until)));
  }

  SendingTask recoverUndelivered() {
    return startReplay(EndpointReplay.Mode.UNDELIVERED, ReplayCriteria.ALL);
  }

  SendingTask replayMissing(Instant since, @Nullable Instant until, MessageVisibility visibility) {
    List<String> types = endpoint.settings().eventTypes();
    return startReplay(
        EndpointReplay.Mode.MISSING,
        new ReplayCriteria(
            since.toEpochMilli(),
            resolveEnd(since, until).toEpochMilli(),
            types,
            types.isEmpty() ? List.copyOf(visibility.getHiddenTypes()) : List.of(),
            endpoint.settings().channels(),
            List.of(),
            null,
            null));
  }

  SendingTask replayMatching(MessageFilter filter) {
    FieldValidator.validateLabels("channel", Stream.ofNullable(filter.channel()).toList());
    FieldValidator.validateTags("tag", Stream.ofNullable(filter.tag()).toList());
    filter.eventTypes().forEach(type -> FieldValidator.validateName("eventTypes", type));
    Instant since = Objects.requireNonNullElse(filter.after(), Instant.EPOCH);
    return startReplay(
        EndpointReplay.Mode.ROUTED,
        new ReplayCriteria(
            since.toEpochMilli(),
            resolveEnd(since, filter.before()).toEpochMilli(),
            filter.eventTypes(),
            List.of(),
            Stream.ofNullable(filter.channel()).toList(),
            Stream.ofNullable(filter.tag()).toList(),
            filter.status() == null ? null : filter.status().getCode(),
            filter.statusClass()));
  }

  private Instant resolveEnd(Instant since, @Nullable Instant until) {
    if (until != null && until.isBefore(since)) {
      throw OperationException.invalidField("until", "is before since.");
    }
    return Objects.requireNonNullElseGet(until, context.loop()::instant);
  }

  private SendingTask startReplay(EndpointReplay.Mode mode, ReplayCriteria criteria) {
    TenantTaskRepository tasks = context.store().getTaskRepository();
    var replay = new EndpointReplay(mode, criteria);
    if (replay.getTaskKind() != SendingTask.Kind.RECOVER
        && tasks.countReplays(endpoint.tenantId()) >= MAX_RUNNING_REPLAYS) {
      throw new OperationException(
          OperationException.Kind.BACKLOG_FULL,
          "This application has "
              + MAX_RUNNING_REPLAYS
              + " replays running, which is the limit. Try again when one has finished.");
    }
    SendingTask task =
        tasks.startReplay(
            KsuidGenerator.generateId("qtask_", context.loop().instant()), endpoint, replay);
    context.signalImmediateRetry(endpoint);
    return task;
  }
}
