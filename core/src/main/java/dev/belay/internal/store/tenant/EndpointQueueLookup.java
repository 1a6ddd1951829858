package dev.belay.internal.store.tenant;

import dev.belay.internal.store.jdbc.ReadExecutor;
import dev.belay.model.QueueId;
import java.util.List;

/** Finds endpoints' queues by the end of an endpoint id, which is the part that lists display. */
public record EndpointQueueLookup(ReadExecutor reader) {
  /** Returns at most {@code limit} queues. Scans the endpoints of all tenants, and blocks. */
  public List<QueueId> listQueuesByIdSuffix(String idSuffix, int limit) {
    return reader.read(sql ->
        sql.queryList(
            "SELECT tenant, id FROM belay.endpoints WHERE substr(id, length(id) - %d) = ? LIMIT %d"
                .formatted(idSuffix.length() - 1, limit),
            row -> QueueId.ofEndpoint(row.readString(), row.readString()),
            idSuffix));
  }
}
