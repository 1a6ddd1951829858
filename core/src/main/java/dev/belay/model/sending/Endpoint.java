package dev.belay.model.sending;

import dev.belay.internal.crypto.Sha256;
import dev.belay.model.QueueId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A URL at which a tenant receives messages, or a log of messages that it polls.
 *
 * @param disabledAt null while the endpoint is enabled
 * @param disabledReason set only while the endpoint is disabled by Belay, rather than by its owner
 */
public record Endpoint(
    String id,
    String tenantId,
    EndpointSettings settings,
    @Nullable Instant disabledAt,
    @Nullable String disabledReason,
    Instant createdAt,
    Instant updatedAt) {
  /** The prefix of a polling endpoint's id. */
  public static final String POLLING_ID_PREFIX = "poll_";

  /** A regular expression for the prefix of any endpoint's id. */
  public static final String ID_PREFIX_PATTERN = "(ep|poll)_";

  /** Returns whether consumers poll for the endpoint's messages. Its URL is then empty. */
  public boolean isPolling() {
    return id.startsWith(POLLING_ID_PREFIX);
  }

  /** Returns {@code url} with its user name and password masked. */
  public static String maskCredentials(String url) {
    return url.replaceFirst("^([^/]*//)[^/?#]*@", "$1…@");
  }

  /** Returns the name of the endpoint's delivery queue, which is its deliveries' destination. */
  public String getQueueName() {
    return QueueId.ofEndpoint(tenantId, id).name();
  }

  /** Returns a digest of {@code settings}, which identifies them for a conditional update. */
  public String computeVersion() {
    var values =
        new ArrayList<>(
            List.of(
                settings.url(),
                Objects.requireNonNullElse(settings.uid(), ""),
                settings.description(),
                settings.eventTypes().toString(),
                settings.channels().toString(),
                String.valueOf(settings.rate()),
                String.valueOf(settings.disabled())));
    new TreeMap<>(settings.metadata())
        .forEach((name, value) -> Collections.addAll(values, name, value));
    return HexFormat.of().formatHex(Sha256.hashStrings(values.toArray(String[]::new)), 0, 16);
  }

  /** Returns a copy whose settings have {@code url}. The stored endpoint does not change. */
  public Endpoint withUrl(String url) {
    return new Endpoint(
        id, tenantId, settings.withUrl(url), disabledAt, disabledReason, createdAt, updatedAt);
  }
}
