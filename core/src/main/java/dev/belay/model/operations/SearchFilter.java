package dev.belay.model.operations;

import dev.belay.internal.text.LabelTruncator;
import dev.belay.model.DeliveryId;
import dev.belay.model.EventId;
import dev.belay.model.EventIdPrefix;
import dev.belay.model.MessageIds;
import dev.belay.model.OperationException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The criteria of a search, a replay or a discard. A null component matches everything. {@link
 * Builder} describes each one.
 *
 * {@snippet :
 * SearchFilter.builder().destination("shop").state(DeliveryState.DEAD).since(start).build()
 * }
 */
public record SearchFilter(
    @Nullable String source,
    @Nullable String tenant,
    @Nullable String type,
    @Nullable String key,
    @Nullable String providerEventId,
    @Nullable Instant since,
    @Nullable Instant until,
    @Nullable Boolean unrouted,
    @Nullable Boolean conflict,
    @Nullable Boolean recovered,
    @Nullable EventId eventId,
    @Nullable DeliveryId deliveryId,
    @Nullable DeliveryState state,
    @Nullable String destination,
    @Nullable String outcome,
    @Nullable String cause,
    @Nullable Long actionId,
    @Nullable EventIdPrefix eventIdPrefix,
    @Nullable String providerEventIdPrefix,
    @Nullable String keyPrefix,
    @Nullable String contains) {
  /** The destination name that matches all tenants' endpoints. */
  public static final String TENANTS = "(tenants)";

  /** The name of the filter on bodies. Its value may be personal data, so never store or log it. */
  public static final String CONTAINS = "contains";

  /** The maximum number of characters in {@link #contains}. */
  public static final int MAX_CONTAINS_LENGTH = 256;

  /** The filters' names, as users write them. */
  public static final List<String> NAMES =
      List.of(
          "source",
          "tenant",
          "type",
          "key",
          "provider_event_id",
          "since",
          "until",
          "unrouted",
          "conflict",
          "recovered",
          "event_id",
          "delivery_id",
          "state",
          "destination",
          "outcome",
          "cause",
          "action_id",
          "event_id_prefix",
          "provider_event_id_prefix",
          "key_prefix",
          CONTAINS);

  /** Matches everything. */
  public static final SearchFilter ANY = builder().build();

  /**
   * Shortens an overlong type, key or provider event ID in the same way as ingestion does, and
   * strips the whitespace around {@code contains}.
   *
   * @throws OperationException if {@code contains} or a prefix is empty or too long
   */
  public SearchFilter {
    type = LabelTruncator.truncate(type);
    key = LabelTruncator.truncate(key);
    providerEventId = LabelTruncator.truncate(providerEventId);
    contains = contains == null ? null : contains.strip();
    SearchFilterParser.validateLength(CONTAINS, contains, MAX_CONTAINS_LENGTH);
    SearchFilterParser.validateLength("key_prefix", keyPrefix, LabelTruncator.MAX_LENGTH);
    SearchFilterParser.validateLength(
        "provider_event_id_prefix", providerEventIdPrefix, LabelTruncator.MAX_LENGTH);
  }

  /** Returns a builder with no criteria. */
  public static Builder builder() {
    return new Builder();
  }

  /** Returns a filter that matches one event and its deliveries. */
  public static SearchFilter ofEvent(EventId id) {
    return builder().eventId(id).build();
  }

  /** Calls {@link #parse(Map, Instant, ZoneId)} with the zone UTC. */
  public static SearchFilter parse(Map<String, String> valuesByName, Instant now) {
    return parse(valuesByName, now, ZoneOffset.UTC);
  }

  /**
   * Parses filter values by their {@link #NAMES}. A time is a date and time such as {@code
   * 2030-01-31 09:00}, a date, or a duration before {@code now}. It is in {@code zone} unless it
   * names a zone or an offset. A date includes that whole day, in both {@code since} and {@code
   * until}.
   *
   * @throws OperationException for an invalid value, and also for an unknown name or an empty
   *     value, because ignoring a filter would widen a discard
   */
  public static SearchFilter parse(Map<String, String> valuesByName, Instant now, ZoneId zone) {
    return new SearchFilterParser(valuesByName, now, zone).parse();
  }

  /** Parses an event id or a tenant's message id, which is an event id with another prefix. */
  public static Optional<EventId> parseEventOrMessageId(String text) {
    return EventId.parse(text).or(() -> MessageIds.parse(text));
  }

  /** Parses the id of a {@link BulkAction}. */
  public static Optional<Long> parseActionId(String text) {
    return Optional.of(text).filter(digits -> digits.matches("\\d{1,18}")).map(Long::valueOf);
  }

  /** Returns the event that this filter selects by event id or delivery id, if any. */
  public Optional<EventId> findEventId() {
    return Optional.ofNullable(deliveryId == null ? eventId : deliveryId.event());
  }

  /**
   * Returns the values by name, as a {@link BulkActionRequest} stores them and {@link #parse} reads
   * them. Times are in UTC, and {@link #contains} is included.
   */
  public Map<String, String> toMap() {
    @Nullable Object[] values = {
      source,
      tenant,
      type,
      key,
      providerEventId,
      since,
      until,
      unrouted,
      conflict,
      recovered,
      eventId,
      deliveryId,
      state,
      destination,
      outcome,
      cause,
      actionId,
      eventIdPrefix,
      providerEventIdPrefix,
      keyPrefix,
      contains
    };
    var valuesByName = new LinkedHashMap<String, String>();
    for (int index = 0; index < values.length; index++) {
      Object value = values[index];
      if (value != null) {
        valuesByName.put(NAMES.get(index), value.toString());
      }
    }
    return valuesByName;
  }

  /** Returns the criteria that are set, without the text of {@link #contains}. */
  @Override
  public String toString() {
    Map<String, String> valuesByName = toMap();
    valuesByName.replace(CONTAINS, "(redacted)");
    return "SearchFilter" + valuesByName;
  }

  /** Returns a builder that starts with this filter's criteria. */
  public Builder toBuilder() {
    return builder()
        .source(source)
        .tenant(tenant)
        .type(type)
        .key(key)
        .providerEventId(providerEventId)
        .since(since)
        .until(until)
        .unrouted(unrouted)
        .conflict(conflict)
        .recovered(recovered)
        .eventId(eventId)
        .deliveryId(deliveryId)
        .state(state)
        .destination(destination)
        .outcome(outcome)
        .cause(cause)
        .actionId(actionId)
        .eventIdPrefix(eventIdPrefix)
        .providerEventIdPrefix(providerEventIdPrefix)
        .keyPrefix(keyPrefix)
        .contains(contains);
  }

  /** Builds a {@link SearchFilter}. A null argument removes that criterion. */
  public static final class Builder {
    private @Nullable String source;
    private @Nullable String tenant;
    private @Nullable String type;
    private @Nullable String key;
    private @Nullable String providerEventId;
    private @Nullable Instant since;
    private @Nullable Instant until;
    private @Nullable Boolean unrouted;
    private @Nullable Boolean conflict;
    private @Nullable Boolean recovered;
    private @Nullable EventId eventId;
    private @Nullable DeliveryId deliveryId;
    private @Nullable DeliveryState state;
    private @Nullable String destination;
    private @Nullable String outcome;
    private @Nullable String cause;
    private @Nullable Long actionId;
    private @Nullable EventIdPrefix eventIdPrefix;
    private @Nullable String providerEventIdPrefix;
    private @Nullable String keyPrefix;
    private @Nullable String contains;

    private Builder() {}

    /** Sets the source that received the event. */
    public Builder source(@Nullable String source) {
      this.source = source;
      return this;
    }

    /** Sets the ID or uid of the tenant that the message was published to. */
    public Builder tenant(@Nullable String tenant) {
      this.tenant = tenant;
      return this;
    }

    /** Sets the event type, in which {@code *} matches any text and {@code \*} an asterisk. */
    public Builder type(@Nullable String type) {
      this.type = type;
      return this;
    }

    /** Sets the ordering key. */
    public Builder key(@Nullable String key) {
      this.key = key;
      return this;
    }

    /** Sets the sender's ID for the event. */
    public Builder providerEventId(@Nullable String providerEventId) {
      this.providerEventId = providerEventId;
      return this;
    }

    /** Sets the earliest time of receipt, inclusive. */
    public Builder since(@Nullable Instant since) {
      this.since = since;
      return this;
    }

    /** Sets the latest time of receipt, inclusive. */
    public Builder until(@Nullable Instant until) {
      this.until = until;
      return this;
    }

    /** Sets whether the event matched no destination. */
    public Builder unrouted(@Nullable Boolean unrouted) {
      this.unrouted = unrouted;
      return this;
    }

    /** Sets whether the event reused an earlier event's ID with different content. */
    public Builder conflict(@Nullable Boolean conflict) {
      this.conflict = conflict;
      return this;
    }

    /** Sets whether reconciliation recovered the event after its webhook did not arrive. */
    public Builder recovered(@Nullable Boolean recovered) {
      this.recovered = recovered;
      return this;
    }

    /** Sets the id of the event. */
    public Builder eventId(@Nullable EventId eventId) {
      this.eventId = eventId;
      return this;
    }

    /** Sets the id of the delivery. In a search for events, it matches that delivery's event. */
    public Builder deliveryId(@Nullable DeliveryId deliveryId) {
      this.deliveryId = deliveryId;
      return this;
    }

    /** Sets the delivery's state. */
    public Builder state(@Nullable DeliveryState state) {
      this.state = state;
      return this;
    }

    /** Sets the delivery's destination, or {@link SearchFilter#TENANTS}. */
    public Builder destination(@Nullable String destination) {
      this.destination = destination;
      return this;
    }

    /** Sets the outcome that the receiver reported. */
    public Builder outcome(@Nullable String outcome) {
      this.outcome = outcome;
      return this;
    }

    /** Sets the {@link DeadLetterGroup#cause} of a dead letter. */
    public Builder cause(@Nullable String cause) {
      this.cause = cause;
      return this;
    }

    /** Sets the id of the replay that queued the delivery. */
    public Builder actionId(@Nullable Long actionId) {
      this.actionId = actionId;
      return this;
    }

    /** Sets the start of the event's id. */
    public Builder eventIdPrefix(@Nullable EventIdPrefix eventIdPrefix) {
      this.eventIdPrefix = eventIdPrefix;
      return this;
    }

    /** Sets the start of the sender's ID for the event. */
    public Builder providerEventIdPrefix(@Nullable String providerEventIdPrefix) {
      this.providerEventIdPrefix = providerEventIdPrefix;
      return this;
    }

    /** Sets the start of the ordering key. */
    public Builder keyPrefix(@Nullable String keyPrefix) {
      this.keyPrefix = keyPrefix;
      return this;
    }

    /**
     * Sets text that the body contains, in any case, as plain text or in an encoding such as JSON
     * escapes or percent encoding.
     */
    public Builder contains(@Nullable String contains) {
      this.contains = contains;
      return this;
    }

    /** Returns a filter that requires all criteria that are set. */
    public SearchFilter build() {
      return new SearchFilter(
          source,
          tenant,
          type,
          key,
          providerEventId,
          since,
          until,
          unrouted,
          conflict,
          recovered,
          eventId,
          deliveryId,
          state,
          destination,
          outcome,
          cause,
          actionId,
          eventIdPrefix,
          providerEventIdPrefix,
          keyPrefix,
          contains);
    }
  }
}
