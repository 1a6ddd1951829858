package dev.belay.server.svix;

import dev.belay.model.ExternallyNamed;
import dev.belay.model.OperationException;
import dev.belay.model.Page;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.MessageStatus;
import dev.belay.model.sending.PortalAccess;
import dev.belay.model.sending.SendingTask;
import dev.belay.sending.MessageService;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Handles the routes that start and read background tasks. */
final class TaskHandlers {
  /** A task never fails: a step that does is repeated. */
  private static final List<String> STATUSES = List.of("running", "finished", "failed");

  record BackgroundTaskOut(
      String id, String status, String task, Instant updatedAt, Map<String, Long> data) {
    static BackgroundTaskOut of(SendingTask task) {
      return new BackgroundTaskOut(
          task.id(),
          task.finished() ? "finished" : "running",
          task.kind().getExternalName(),
          task.updatedAt(),
          Map.of("messagesSent", task.messageCount()));
    }
  }

  private TaskHandlers() {}

  static SendingResponse recoverMessages(SendingRequest request) {
    MessageService messages = request.loadMessageService();
    JsonFields fields = request.parseBody();
    return respondAccepted(
        messages.recoverMessages(
            request.getPathParameter("ep"),
            fields.requireInstant("since"),
            fields.getInstant("until")));
  }

  static SendingResponse replayMissingMessages(SendingRequest request) {
    MessageService messages = request.loadMessageService();
    JsonFields fields = request.parseBody();
    return respondAccepted(
        messages.replayMissingMessages(
            request.getPathParameter("ep"),
            fields.requireInstant("since"),
            fields.getInstant("until")));
  }

  static SendingResponse replayMessages(SendingRequest request) {
    MessageService messages = request.loadMessageService();
    JsonFields fields = request.parseBody();
    Integer statusCode = fields.getInteger("status", null);
    MessageStatus status =
        statusCode == null
            ? null
            : MessageStatus.ofCode(statusCode)
                .orElseThrow(
                    () -> fields.createInvalidFieldException("status", "must be from 0 to 4."));
    Integer statusClass = fields.getInteger("statusCodeClass", null);
    if (statusClass != null && !SendingQuery.isStatusClass(statusClass)) {
      throw fields.createInvalidFieldException(
          "statusCodeClass", "must be " + SendingQuery.STATUS_CLASS_SYNTAX + ".");
    }
    return respondAccepted(
        messages.replayMessages(
            request.getPathParameter("ep"),
            new MessageFilter(
                fields.getNonEmptyList("eventTypes", List.of()),
                fields.getString("channel", null),
                fields.getString("tag", null),
                fields.requireInstant("since"),
                fields.getInstant("until"),
                status,
                statusClass,
                false)));
  }

  static SendingResponse broadcastMessage(SendingRequest request) {
    PublishRequestParser body = PublishRequestParser.parse(request.apiRequest().body());
    return respondAccepted(
        request
            .sending()
            .getBroadcaster()
            .startBroadcast(body.toMessage(), body.getAppIds(), request.getIdempotencyKey()));
  }

  static SendingResponse getTask(SendingRequest request) {
    String id = request.getPathParameter("task");
    PortalAccess access = request.findTenantAccess();
    return SendingResponse.of(
        200,
        request
            .sending()
            .findTask(id)
            .filter(task -> access == null || access.tenant().id().equals(task.tenantId()))
            .map(BackgroundTaskOut::of)
            .orElseThrow(() -> OperationException.notFound("background task", id)));
  }

  static SendingResponse listTasks(SendingRequest request) {
    SendingQuery query = request.parseQuery();
    SendingTask.Kind kind =
        query
            .parameters()
            .findValue(
                "task",
                JsonFields.formatNames(SendingTask.Kind.class),
                text -> ExternallyNamed.findConstant(SendingTask.Kind.class, text));
    String status =
        query
            .parameters()
            .findValue(
                "status",
                String.join(" or ", STATUSES),
                text -> Optional.of(text).filter(STATUSES::contains));
    return query
        .createPaginator(false)
        .respond(
            pageRequest ->
                "failed".equals(status)
                    ? new Page<SendingTask>(List.of(), null)
                    : request
                        .sending()
                        .listTasks(
                            kind, status == null ? null : status.equals("finished"), pageRequest),
            SendingTask::id,
            BackgroundTaskOut::of);
  }

  private static SendingResponse respondAccepted(SendingTask task) {
    return SendingResponse.of(202, BackgroundTaskOut.of(task));
  }
}
