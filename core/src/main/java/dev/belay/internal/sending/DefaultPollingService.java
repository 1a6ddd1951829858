package dev.belay.internal.sending;

import dev.belay.internal.access.AuditAction;
import dev.belay.internal.store.tenant.PollingRepository;
import dev.belay.internal.store.tenant.PollingRepository.ConsumerState;
import dev.belay.internal.store.tenant.TenantTokenRepository;
import dev.belay.internal.tenant.EndpointCredentialStore;
import dev.belay.internal.tenant.EndpointOptions;
import dev.belay.internal.tenant.FieldValidator;
import dev.belay.internal.tenant.OptimisticUpdate;
import dev.belay.internal.tenant.SendingContext;
import dev.belay.internal.tenant.TenantTokens;
import dev.belay.model.OperationException;
import dev.belay.model.PageRequest;
import dev.belay.model.sending.Endpoint;
import dev.belay.model.sending.MessageFilter;
import dev.belay.model.sending.PolledPage;
import dev.belay.model.sending.PollingToken;
import dev.belay.model.sending.PortalAccess;
import dev.belay.model.sending.Tenant;
import dev.belay.sending.PollingService;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the logs of one tenant's polling endpoints, and manages their consumers and tokens. */
final class DefaultPollingService implements PollingService {
  private static final int MAX_CONSUMERS = 1000;
  private static final Duration MAX_LEASE = Duration.ofHours(12);
  private static final Duration MAX_TOKEN_LIFETIME = Duration.ofDays(366);
  private static final Duration MAX_TOKEN_OVERLAP = Duration.ofDays(1);
  private static final Pattern IMPORTED_TOKEN =
      Pattern.compile(TenantTokens.POLLING_PREFIX + "[!-~]{20,200}");

  private final SendingContext context;
  private final PollingRepository repository;
  private final EndpointCredentialStore credentialStore;
  private final Tenant tenant;
  private final Function<Endpoint, String> urlFormatter;

  DefaultPollingService(
      SendingContext context, Tenant tenant, Function<Endpoint, String> urlFormatter) {
    this.context = context;
    this.repository = context.store().getPollingRepository();
    this.credentialStore = new EndpointCredentialStore(context, tenant.id());
    this.tenant = tenant;
    this.urlFormatter = urlFormatter;
  }

  @Override
  public String getUrl(String reference) {
    return urlFormatter.apply(requireEndpoint(reference));
  }

  @Override
  public PollingToken getToken(String reference) {
    EndpointOptions.StoredToken token =
        credentialStore
            .loadCredentials(requireEndpoint(reference).id())
            .getOptions()
            .pollingToken();
    // The overlap keeps the token of a concurrent first call valid for a while.
    return token == null
        ? rotateToken(reference, null, null, MAX_TOKEN_OVERLAP)
        : token.toPollingToken();
  }

  @Override
  public PollingToken rotateToken(
      String reference, @Nullable String token, @Nullable Duration lifetime, Duration overlap) {
    String id = requireEndpoint(reference).id();
    if (token != null && !IMPORTED_TOKEN.matcher(token).matches()) {
      throw OperationException.invalidField(
          "token",
          "must be "
              + TenantTokens.POLLING_PREFIX
              + " followed by 20 to 200 characters, or be omitted.");
    }
    if (lifetime != null) {
      FieldValidator.validateDuration(
          "expiry", lifetime, Duration.ofSeconds(1), MAX_TOKEN_LIFETIME);
    }
    FieldValidator.validateDuration("oldTokenExpiry", overlap, Duration.ZERO, MAX_TOKEN_OVERLAP);
    Instant now = Instant.ofEpochMilli(context.loop().millis());
    var newToken =
        new EndpointOptions.StoredToken(
            token == null ? TenantTokens.generateToken(TenantTokens.POLLING_PREFIX) : token,
            now.toEpochMilli(),
            lifetime == null ? null : now.plus(lifetime).toEpochMilli());
    var access =
        new PortalAccess(
            tenant,
            Set.of(),
            lifetime == null ? TenantTokenRepository.NEVER : now.plus(lifetime),
            List.of(),
            id);
    credentialStore.updateCredentials(
        id,
        AuditAction.ENDPOINT_ROTATE_TOKEN,
        credentials -> credentials.withOptions(options -> options.withPollingToken(newToken)),
        sql -> {
          if (!TenantTokenRepository.rotateToken(
              sql, newToken.token(), access, now.plus(overlap))) {
            throw OperationException.conflict("That token is in use already.");
          }
          return true;
        });
    return newToken.toPollingToken();
  }

  @Override
  public PolledPage readMessages(
      String reference, long afterOffset, MessageFilter filter, int limit) {
    Endpoint endpoint = requireEndpoint(reference);
    validateOffset(endpoint, afterOffset);
    return repository.readPage(
        endpoint, afterOffset, filter, PageRequest.validateLimit(limit, PageRequest.MAX_LIMIT));
  }

  @Override
  public long findOffset(String reference, Instant time) {
    return repository.findOffset(requireEndpoint(reference), time);
  }

  @Override
  public long getCommittedOffset(String reference, String consumerId) {
    return getOrCreateConsumer(requireEndpoint(reference), consumerId, false).committedOffset();
  }

  @Override
  public PolledPage leaseMessages(
      String reference, String consumerId, int limit, Duration lease, boolean startsAtEnd) {
    Endpoint endpoint = requireEndpoint(reference);
    PageRequest.validateLimit(limit, PageRequest.MAX_LIMIT);
    if (lease.isNegative() || lease.compareTo(MAX_LEASE) > 0) {
      throw OperationException.invalidField(
          "lease_duration_ms", "must be from 0 to " + MAX_LEASE.toMillis() + ".");
    }
    return OptimisticUpdate.retryOnConflict(
        "consumer",
        () -> {
          ConsumerState consumer = getOrCreateConsumer(endpoint, consumerId, startsAtEnd);
          long remainingMillis = consumer.leasedUntilMillis() - context.loop().millis();
          // A longer lease was written before the clock stepped back.
          if (consumer.leasedOffset() > consumer.committedOffset()
              && remainingMillis > 0
              && remainingMillis <= MAX_LEASE.toMillis()) {
            throw new OperationException(
                OperationException.Kind.LOCKED,
                "This consumer has leased the messages up to offset %d for another %d ms. Commit that offset, or wait."
                    .formatted(consumer.leasedOffset(), remainingMillis));
          }
          PolledPage page =
              repository.readPage(endpoint, consumer.committedOffset(), MessageFilter.ANY, limit);
          return Optional.of(page)
              .filter(_ ->
                  page.entries().isEmpty()
                      || repository.replaceConsumer(
                          endpoint,
                          consumerId,
                          consumer,
                          new ConsumerState(
                              consumer.committedOffset(),
                              page.lastOffset(),
                              context.loop().millis() + lease.toMillis())));
        });
  }

  @Override
  public void commitOffset(String reference, String consumerId, long offset) {
    updateConsumer(
        reference,
        consumerId,
        offset,
        consumer ->
            new ConsumerState(
                Math.max(offset, consumer.committedOffset()),
                consumer.leasedOffset(),
                consumer.leasedUntilMillis()));
  }

  @Override
  public void seekOffset(String reference, String consumerId, long offset) {
    updateConsumer(reference, consumerId, offset, _ -> new ConsumerState(offset, 0, 0));
  }

  private void updateConsumer(
      String reference, String consumerId, long offset, UnaryOperator<ConsumerState> updater) {
    Endpoint endpoint = requireEndpoint(reference);
    validateOffset(endpoint, offset);
    OptimisticUpdate.retryOnConflict(
        "consumer",
        () -> {
          ConsumerState consumer = getOrCreateConsumer(endpoint, consumerId, false);
          return Optional.of(updater.apply(consumer))
              .filter(updated ->
                  updated.equals(consumer)
                      || repository.replaceConsumer(endpoint, consumerId, consumer, updated));
        });
  }

  private ConsumerState getOrCreateConsumer(
      Endpoint endpoint, String consumerId, boolean startsAtEnd) {
    FieldValidator.validateName("consumer_id", consumerId);
    return repository
        .findConsumer(endpoint, consumerId)
        .or(() -> {
          repository.insertConsumer(
              endpoint,
              consumerId,
              startsAtEnd ? repository.readLastOffset(endpoint) : 0,
              MAX_CONSUMERS);
          return repository.findConsumer(endpoint, consumerId);
        })
        .orElseThrow(() ->
            OperationException.conflict(
                "A polling endpoint can have "
                    + MAX_CONSUMERS
                    + " consumers. Reuse a consumer's id."));
  }

  /** An offset beyond the log would skip the messages that later get the offsets up to it. */
  private void validateOffset(Endpoint endpoint, long offset) {
    long lastOffset = repository.readLastOffset(endpoint);
    if (offset < 0 || offset > lastOffset) {
      throw OperationException.invalidField(
          "offset", "is %d, but this endpoint's offsets end at %d.".formatted(offset, lastOffset));
    }
  }

  private Endpoint requireEndpoint(String reference) {
    return Optional.of(credentialStore.requireEndpoint(reference).endpoint())
        .filter(Endpoint::isPolling)
        .orElseThrow(() -> OperationException.notFound("polling endpoint", reference));
  }
}
