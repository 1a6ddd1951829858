package dev.belay.server.svix;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.belay.internal.crypto.Sha256;
import dev.belay.model.OperationException;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.PolledPage;
import dev.belay.model.sending.PollingToken;
import dev.belay.model.sending.PortalAccess;
import dev.belay.sending.PollingService;
import dev.belay.server.http.Parameters;
import dev.belay.server.http.Permission;
import dev.belay.server.svix.ResponseSchemas.MessageOut;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Handles the routes of polling endpoints. Svix has two forms: under {@code poller} an iterator is
 * the position, and under {@code polling-endpoint} a consumer leases messages and commits an
 * offset.
 */
final class PollingHandlers {
  private static final int DEFAULT_LEASE_MILLIS = 60_000;
  private static final Duration DEFAULT_TOKEN_OVERLAP = Duration.ofMinutes(5);
  private static final Map<String, Boolean> STARTS_AT_END_BY_POSITION =
      Map.of("earliest", false, "latest", true);

  record PolledMessageOut(long offset, @JsonUnwrapped MessageOut message) {}

  record PollOut(List<PolledMessageOut> data, String iterator, boolean done) {}

  record TokenOut(String token, String id, Instant createdAt, @Nullable Instant expiresAt) {}

  /** The service, and the id of the endpoint in the path. */
  private record Poller(PollingService service, String endpointId) {}

  private PollingHandlers() {}

  static SendingResponse readMessages(SendingRequest request) {
    Poller poller = loadPoller(request);
    SendingQuery query = request.parseQuery();
    Long offset = findIterator(query);
    Instant after = query.getInstant("after");
    var filter =
        new MessageFilter(
            Stream.ofNullable(query.parameters().findString("event_type")).toList(),
            query.parameters().findString("channel"),
            null,
            null,
            null,
            null,
            null,
            true);
    long afterOffset =
        offset != null
            ? offset
            : after == null ? 0 : poller.service().findOffset(poller.endpointId(), after);
    int limit = Paginator.parseLimit(query.parameters());
    return respondWithIterator(
        () -> poller.service().readMessages(poller.endpointId(), afterOffset, filter, limit));
  }

  /** Passing an iterator commits the messages up to it, so a lost response loses no message. */
  static SendingResponse readAsConsumer(SendingRequest request) {
    Poller poller = loadPoller(request);
    SendingQuery query = request.parseQuery();
    String consumerId = request.getPathParameter("consumer");
    int limit = Paginator.parseLimit(query.parameters());
    Long offset = findIterator(query);
    return respondWithIterator(() -> {
      if (offset != null) {
        poller.service().commitOffset(poller.endpointId(), consumerId, offset);
      }
      long afterOffset =
          offset != null
              ? offset
              : poller.service().getCommittedOffset(poller.endpointId(), consumerId);
      return poller
          .service()
          .readMessages(poller.endpointId(), afterOffset, MessageFilter.ANY, limit);
    });
  }

  static SendingResponse seekConsumer(SendingRequest request) {
    Poller poller = loadPoller(request);
    long offset =
        poller
            .service()
            .findOffset(poller.endpointId(), request.parseBody().requireInstant("after"));
    poller.service().seekOffset(poller.endpointId(), request.getPathParameter("consumer"), offset);
    return SendingResponse.of(200, Map.of("iterator", Long.toString(offset)));
  }

  static SendingResponse leaseMessages(SendingRequest request) {
    Poller poller = loadPoller(request);
    Parameters parameters = request.parseQuery().parameters();
    Integer leaseMillis =
        parameters.findValue(
            "lease_duration_ms", "a number of milliseconds", Parameters::parseInteger);
    Boolean startsAtEnd =
        parameters.findValue(
            "starting_position",
            "earliest or latest",
            text -> Optional.ofNullable(STARTS_AT_END_BY_POSITION.get(text)));
    return toResponse(
        poller
            .service()
            .leaseMessages(
                poller.endpointId(),
                request.getPathParameter("consumer"),
                Paginator.parseLimit(parameters),
                Duration.ofMillis(Objects.requireNonNullElse(leaseMillis, DEFAULT_LEASE_MILLIS)),
                Objects.equals(startsAtEnd, true)));
  }

  static SendingResponse commitOffset(SendingRequest request) {
    Poller poller = loadPoller(request);
    poller
        .service()
        .commitOffset(
            poller.endpointId(),
            request.getPathParameter("consumer"),
            request.parseBody().requireLong("offset"));
    return SendingResponse.NO_CONTENT;
  }

  static SendingResponse getToken(SendingRequest request) {
    Poller poller = loadPoller(request);
    return SendingResponse.of(200, describeToken(poller.service().getToken(poller.endpointId())));
  }

  static SendingResponse rotateToken(SendingRequest request) {
    Poller poller = loadPoller(request);
    JsonFields fields = request.parseBody();
    String importedToken = fields.getString("token", null);
    if (importedToken != null) {
      // The conflict would tell a tenant that a guessed token is another's.
      request.apiRequest().principal().requirePermission(Permission.MANAGE_TENANTS);
    }
    return SendingResponse.of(
        201,
        describeToken(
            poller
                .service()
                .rotateToken(
                    poller.endpointId(),
                    importedToken,
                    fields.getDurationFromSeconds("expiry"),
                    Objects.requireNonNullElse(
                        fields.getDurationFromSeconds("oldTokenExpiry"), DEFAULT_TOKEN_OVERLAP))));
  }

  /** For a polling endpoint's token, no other endpoint exists. */
  private static Poller loadPoller(SendingRequest request) {
    String reference = request.getPathParameter("ep");
    String endpointId = request.loadEndpointService().getEndpoint(reference).id();
    String ownerId =
        Optional.ofNullable(request.findTenantAccess()).map(PortalAccess::ownerId).orElse("");
    if (ownerId.startsWith(Endpoint.POLLING_ID_PREFIX) && !ownerId.equals(endpointId)) {
      throw OperationException.notFound("endpoint", reference);
    }
    return new Poller(request.sending().getPollingService(request.loadTenant()), endpointId);
  }

  private static @Nullable Long findIterator(SendingQuery query) {
    return query
        .parameters()
        .findValue(
            "iterator",
            "the iterator of an earlier response from Belay",
            text ->
                Optional.of(text).filter(digits -> digits.matches("\\d{1,18}")).map(Long::valueOf));
  }

  private static SendingResponse toResponse(PolledPage page) {
    return SendingResponse.of(
        200,
        new PollOut(
            page.entries().stream()
                .map(entry ->
                    new PolledMessageOut(entry.offset(), MessageOut.of(entry.message(), true)))
                .toList(),
            Long.toString(page.lastOffset()),
            page.done()));
  }

  /** The SDKs require an id. It is derived from the token, and reveals nothing about it. */
  private static TokenOut describeToken(PollingToken token) {
    return new TokenOut(
        token.token(),
        "key_" + HexFormat.of().formatHex(Sha256.hashStrings("id", token.token()), 0, 12),
        token.createdAt(),
        token.expiresAt());
  }

  /** These routes call an offset an iterator, also in their errors. */
  private static SendingResponse respondWithIterator(Supplier<PolledPage> reader) {
    try {
      return toResponse(reader.get());
    } catch (OperationException exception) {
      throw exception.renameField("offset", PageRequest.CURSOR_FIELD);
    }
  }
}
