package dev.belay.internal.store.tenant;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.belay.internal.store.jdbc.QueryBuilder;
import dev.belay.model.sending.MessageStatus;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Selects the messages that a replay sends to an endpoint. It is stored as JSON. An empty list or a
 * null matches every message.
 *
 * @param channels a message must have one of them
 * @param status the code of a {@link MessageStatus}
 * @param statusClass the class of the last attempt's HTTP status
 */
public record ReplayCriteria(
    @JsonProperty("sinceMillis") long sinceMillis,
    @JsonProperty("untilMillis") long untilMillis,
    @JsonProperty("types") List<String> types,
    @JsonProperty("excludedTypes") List<String> excludedTypes,
    @JsonProperty("channels") List<String> channels,
    @JsonProperty("tags") List<String> tags,
    @JsonProperty("status") @Nullable Integer status,
    @JsonProperty("statusClass") @Nullable Integer statusClass) {
  public static final ReplayCriteria ALL =
      ofPeriod(Instant.EPOCH, Instant.ofEpochMilli(Long.MAX_VALUE));

  public static ReplayCriteria ofPeriod(Instant since, Instant until) {
    return new ReplayCriteria(
        since.toEpochMilli(),
        until.toEpochMilli(),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        null,
        null);
  }

  /** Adds the conditions to a query that has {@link MessageQueries#JOIN_QUEUE_DELIVERY}. */
  QueryBuilder addConditions(QueryBuilder query) {
    MessageQueries.addListContainsCondition(query, "m.channels", channels);
    MessageQueries.addListContainsCondition(query, "m.tags", tags);
    return query
        .where("e.received_at BETWEEN ? AND ?", sinceMillis, untilMillis)
        .where("e.type {in}", types.isEmpty() ? null : types)
        .where("NOT (e.type {in})", excludedTypes.isEmpty() ? null : excludedTypes)
        .where(MessageQueries.QUEUE_STATUS_EXPRESSION + " = ?", status)
        .where(
            """
            (SELECT coalesce(a.status, 0) / 100 * 100 FROM belay.attempts a
             WHERE a.delivery_id = coalesce(o.id, c.id) ORDER BY a.number DESC LIMIT 1) = ?
            """,
            statusClass);
  }
}
